# Small profiles and runs with known counts, for the tests of diff, baseline and check.
# shellcheck shell=bash

# profile FILE [ENTRY...]: main costs 100 itself, and calls each NAME=COST[xCALLS] once or so often.
# COST lists one number for each event of $EVENTS, with commas.
profile() {
    local file=$1 entry cost calls
    shift
    {
        printf 'events: %s\nob=%s\nfl=%s\n' "${EVENTS:-Ir}" "${OBJECT:-/build/prog}" \
            "${SOURCE:-/build/t.c}"
        printf 'fn=main\n1 100\n'
        for entry; do
            cost=${entry##*=} calls=1
            [[ $cost != *x* ]] || calls=${cost#*x} cost=${cost%x*}
            printf 'fn=main\ncfn=%s\ncalls=%s 1\n1 %s\n' "${entry%=*}" "$calls" "${cost//,/ }"
            printf 'fn=%s\n1 %s\n' "${entry%=*}" "${cost//,/ }"
        done
    } >"$file"
}

# dump RUN REASON [ENTRY...]: adds such a profile to a run directory. $PER is its requests.
dump() {
    local run=$1 reason=$2 file=$RANDOM$RANDOM.out
    mkdir -p "$run"
    [[ -f $run/manifest.json ]] || echo '{"format": 1, "dumps": []}' >"$run/manifest.json"
    profile "$run/$file" "${@:3}"
    amend "$run" ".dumps += [{file: \"$file\", reason: \$reason, pid: 1, per: ${PER:-0}}]" \
        --arg reason "$reason"
}

# amend RUN FILTER [JQ-OPTION...]: edits the manifest.
amend() {
    jq "${@:3}" "$2" "$1/manifest.json" >"$1/new" && mv "$1/new" "$1/manifest.json"
}

# samples RUN ENTRIES...: a run of --repeat, with one sample for each list of entries.
samples() {
    local run=$1 number=0 list entries
    shift
    for list; do
        read -ra entries <<<"$list"
        dump "$run/sample-$((++number))" exit "${entries[@]}"
        amend "$run/sample-$number" ".sample = $number"
    done
    echo '{"format": 1, "parts": "samples"}' >"$run/manifest.json"
}

# field FILTER: of the JSON in $output, on one line.
field() {
    # shellcheck disable=SC2154 # bats sets it.
    jq -cr "$1" <<<"$output"
}
