#!/usr/bin/env bats
# Help, the man pages and completion name the same verbs and options.
# Runs once.

load lib/common

help_verbs() {
    cgctl --help | awk '/^Verbs:/ { inside = 1; next } !NF { inside = 0 } inside { print $1 }' | sort
}

help_options() {
    cgctl "$1" --help | sed -n '/^Options:/,/^$/ s/^  \(-., \|    \)--\([a-z0-9-]*\).*/\2/p' | sort
}

completed() {
    cgctl __complete "$@" | sed '1d; s/\t.*//; s/^--//; s/=$//' | sort
}

page_verbs() {
    sed -sn '/^\.Sh NAME/,/^\.Nd/ s/^\.Nm cgctl-\([a-z]*\)\( ,\)\?$/\1/p' "$@" | sort
}

# A table's rows, which have Ta, may mention other verbs' options.
page_options() {
    grep -h '^\.It .*Fl' "$@" | grep -vw Ta |
        grep -o 'Fl \\\?-[a-z0-9-]*' | sed 's/^Fl \\\?-//' | sort -u
}

# The lines of the first list that the second lacks, each after a label.
lacking() {
    comm -23 <(echo "$2") <(echo "$3") | sed -n "/./ s|^|$1|p"
}

disagreements_on_options() {
    local page verb accepted
    for page in "$ROOT"/man/cgctl-*.1; do
        accepted=
        for verb in $(page_verbs "$page"); do
            accepted+=$(help_options "$verb")$'\n'
            lacking "neither ${page##*/} nor cgctl.1 has $verb --" "$(help_options "$verb")" \
                "$(page_options "$page" "$ROOT/man/cgctl.1")"
        done
        [[ -z $accepted ]] || lacking "no verb of ${page##*/} takes --" \
            "$(page_options "$page")" "$(sort -u <<<"$accepted")"
    done
}

@test "help, completion and the man pages have the same verbs, each on one page" {
    run -0 help_verbs
    assert_line run
    assert_equal "$(completed '')" "$output"
    assert_equal "$(page_verbs "$ROOT"/man/cgctl-*.1)" "$output"
}

@test "completion has exactly the options in each verb's help" {
    local verb
    for verb in $(help_verbs); do
        run -0 help_options "$verb"
        assert_line help
        assert_equal "$verb: $(completed "$verb" --)" "$verb: $output"
    done
}

@test "the man pages have exactly the options in their verbs' help" {
    run -0 disagreements_on_options
    assert_output ''
}

@test "cgctl(1) names every verb, and each verb's help has an example of it" {
    local verb
    for verb in $(help_verbs); do
        grep -qE "(Cm |cgctl-)$verb( |\$)" "$ROOT/man/cgctl.1" || fail "cgctl.1 lacks $verb"
        cgctl "$verb" --help | sed '1,/^Examples:/d' | grep -q "cgctl $verb" ||
            fail "$verb has no example"
    done
}

@test "every page is installed, and every page that one refers to exists" {
    cd "$ROOT"
    run -0 lacking 'not in a local.mk: ' "$(printf '%s\n' man/*.[1-8] | sort)" \
        "$(grep -rho --include=local.mk --include=Makefile.am 'man/[a-z_-]*\.[1-8]' \
            Makefile.am src | sort)"
    assert_output ''
    run -0 lacking 'no such page: ' \
        "$(sed -n 's/^\.\(It \)\?Xr \([a-z]*cgctl[a-z_-]*\) \([1-8]\).*/\2.\3/p' man/* | sort -u)" \
        "$({ ls man && tools/man-aliases man/* | cut -d ' ' -f 1; } | sort)"
    assert_output ''
}
