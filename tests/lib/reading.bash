# Helpers for the tests of the reading verbs.
# shellcheck shell=bash

# shellcheck disable=SC2034
TRAPS=$TESTS/data/traps PARROT=$TESTS/data/parrot
unset COLUMNS

# expect VALUE FILTER REPORT-ARGUMENT...: what jq makes of the JSON report.
expect() {
    local wanted=$1 filter=$2 document
    shift 2
    document=$(cgctl report --json "$@")
    assert_equal "$(jq -rc "def fn(\$n): .functions[] | select(.name == \$n); $filter" \
        <<<"$document")" "$wanted"
}

# refused TEXT CGCTL-ARGUMENT...: status 2, one line that holds TEXT, and no result.
refused() {
    local text=$1
    shift
    run -2 --separate-stderr cgctl "$@"
    assert_output ''
    # shellcheck disable=SC2154
    [[ $stderr == *"$text"* && $stderr != *$'\n'* ]] || fail "expected '$text' in: $stderr"
}

# The sum of the first event over the totals: lines of some files.
stated_total() {
    awk '/^totals:/ { sum += $2 } END { printf "%.0f\n", sum }' "$@"
}

# callgrind OUTPUT VALGRIND-ARGUMENT...
callgrind() {
    local file=$1
    shift
    valgrind -q --tool=callgrind --callgrind-out-file="$file" "$@" 2>/dev/null
}
