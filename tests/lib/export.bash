# Shared by the tests of export.
# shellcheck shell=bash

NODE_MODULES=$ROOT/node_modules
MARKUP='</script><img src=x onerror=alert(1)>'

has_node_modules() {
    [[ -d $NODE_MODULES/playwright-core ]]
}

needs_node_modules() {
    has_node_modules || skip "needs 'npm ci'"
}

# profile_stages FILE [VALGRIND-OPTION...]: the dumps are FILE.1, FILE.2 and FILE.
profile_stages() {
    local file=$1
    shift
    TMPDIR=$BATS_FILE_TMPDIR valgrind -q --tool=callgrind --callgrind-out-file="$file" "$@" \
        "$PROGRAMS/stages"
}

# stated_total COLUMN FILE...: the sum of what Callgrind itself wrote, from 1.
stated_total() {
    local column=$1
    shift
    awk -v column="$column" '/^totals:/ { sum += $(column + 1) } END { printf "%.0f\n", sum }' "$@"
}

# A profile whose names try to be markup, formulas and separators. Its total is 2,800.
write_awkward_profile() {
    local name cost=0
    printf 'events: Ir\ncmd: %s\ndesc: Trigger: dump %s\nob=%s\nfl=%s\n' \
        "$MARKUP" "$MARKUP" "$MARKUP" "$MARKUP"
    for name in "$MARKUP" '=SUM(A1)' 'say "hi", \N &lt; ]]>' 'f([u8; 4])' $'caf\xe9 \xef\xbf\xbf' \
        $'bell\a\e[31m' '<!--<script>'; do
        cost=$((cost + 100))
        printf 'fn=main\ncfn=%s\ncalls=1 1\n1 %d\nfn=%s\n1 %d\n' "$name" "$cost" "$name" "$cost"
    done
}

# Two functions that call each other, with no recursion levels to tell their inclusive costs by.
write_cycle() {
    printf '%s\n' 'events: Ir' fn=main '1 1' cfn=a 'calls=1 1' '1 30' \
        fn=a '1 20' cfn=b 'calls=2 1' '1 35' fn=b '1 10' cfn=a 'calls=1 1' '1 25'
}

# For setup_file and teardown_file.
start_browser() {
    node "$TESTS/page/server.js" "$BATS_FILE_TMPDIR/browser.sock" 3>&- &
    export BROWSER_PID=$!
    eventually test -S "$BATS_FILE_TMPDIR/browser.sock"
}

stop_browser() {
    [[ -n ${BROWSER_PID:-} ]] || return 0
    kill "$BROWSER_PID"
    wait "$BROWSER_PID"
}

# in_browser SCENARIO FILE [EXPECTED...]: the scenarios are in tests/page/scenarios.js.
in_browser() {
    local word form=()
    for word in "$1" "$(realpath "$2")" "${@:3}"; do
        form+=(--data-urlencode "word=$word")
    done
    curl --silent --show-error --fail-with-body --max-time 240 --noproxy '*' \
        --unix-socket "$BATS_FILE_TMPDIR/browser.sock" "${form[@]}" http://localhost/
}
