#!/usr/bin/env bats
# cgctl gates itself, and the guide's recipe works.
# Runs once.

load lib/common

setup() {
    enter_sandbox
}

@test "report has not become slower" {
    run "$TESTS/perf/gate"
    ((status != 77)) || skip "$output"
    assert_success
    assert_line 'pass: within the limit'
}

# This also fails when report has become twice as fast, and the baseline guards nothing any more.
@test "the same gate fails when report reads twice as much" {
    run "$TESTS/perf/gate" fixed.out
    ((status != 77)) || skip "$output"
    assert_failure 1
    assert_line --partial 'fail: the limit is exceeded'
}

commit() {
    git add -A
    git -c user.name=test -c user.email=test@example.org -c commit.gpgsign=false commit -qm "$1"
}

@test "the guide's recipe compares a branch with its merge base" {
    git init -q -b main project
    cd project
    mkdir ci
    awk '/^#!\/bin\/sh/ { inside = 1 } /^```/ { inside = 0 } inside' "$ROOT/docs/ci.md" >ci/perf.sh
    cp "$TESTS"/programs/planted/{codec,digest}.c .
    printf 'bench: codec.c digest.c\n\tcc -g -O2 -o bench codec.c digest.c\n' >Makefile
    printf 'bench\nperf-results\n' >.gitignore
    commit 'Start'
    git branch topic
    # Against the tip of main, the branch's regression would look like an improvement.
    sed -i '1i #define SLOWER_LIBRARY' digest.c
    commit 'Slow main down'

    git checkout -q topic
    echo '/* A comment. */' >>codec.c
    commit 'Comment'
    run -0 sh ci/perf.sh main
    assert_line --regexp '^2% +Ir .*[ +-]0\.0[01]% +ok$'

    sed -i '1i #define NEW_LIBC' codec.c
    commit 'Parse the price'
    run -1 sh ci/perf.sh main
    assert_line --partial 'look at decode first'
    grep -q '^1\. \*\*decode\*\*' perf-results/summary.md
    assert_equal "$(xmllint --xpath 'count(//failure)' perf-results/junit.xml)" 1
    [[ -s perf-results/diff.html ]]
    assert_equal "$(git worktree list | wc -l)" 1
}
