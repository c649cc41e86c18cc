#!/usr/bin/env bats
# Callgrind aborts a program whose instrumentation is switched during a signal handler.
# Runs on each Valgrind.

load lib/common
load lib/control

setup_file() {
    build_program handlers.c
    (cd "$PROGRAMS" && valgrind -q --tool=callgrind --callgrind-out-file=plain.out ./handlers)
    ONE_WORK=$(($(self_cost work "$PROGRAMS/plain.out") / 2))
    export ONE_WORK
    ((ONE_WORK > 0))
}
setup() { enter_sandbox; }
teardown() { end_started; }

# switch_waits MODE VERB [RUN-OPTION]
switch_waits() {
    touch hold stay
    pid=$(cgctl run --detach -o out "${@:3}" "$PROGRAMS/handlers" "$1" 3>&-)
    started "$pid"
    eventually test -e inside
    for verb in "$2" toggle; do
        run -4 cgctl "$verb" "$pid" --timeout=2s
        assert_output --partial "inside a signal handler"
    done
    cgctl dump "$pid"
    cgctl "$2" "$pid" 3>&- &
    rm hold
    wait $!
    rm stay
    cgctl wait out
    assert_equal "$(<out/stdout)" survived
}

@test "start waits for a handler to return" { switch_waits once start; }
@test "stop waits for a handler in another thread" { switch_waits thread stop --now; }
@test "start waits for a handler on a stack of its own" { switch_waits altstack start; }

survives_toggles() {
    touch stay
    pid=$(cgctl run --detach -o out "$PROGRAMS/handlers" storm 3>&-)
    started "$pid"
    eventually test -e inside
    for ((left = $1; left > 0; left--)); do
        cgctl toggle "$pid" >/dev/null
    done
    rm stay
    cgctl wait out
    assert_equal "$(<out/stdout)" survived
}

@test "a switch avoids a handler's first and last instruction" { survives_toggles 150; }
@test "a switch avoids a handler that is in the dynamic linker" { LD_BIND_NOT=1 survives_toggles 20; }

@test "measure is refused during a handler" {
    touch hold
    pid=$(cgctl run --detach -o out "$PROGRAMS/handlers" 3>&-)
    started "$pid"
    eventually test -e inside
    run -125 cgctl measure "$pid" --timeout=2s -- touch ran
    assert_output --partial "inside a signal handler"
    [[ ! -e ran ]]
    rm hold
    cgctl wait out
}

@test "--region and --from pass over an entry in a handler, and say so" {
    for option in region from; do
        run -0 cgctl run -q "--$option=work" -o "$option" "$PROGRAMS/handlers"
        assert_line survived
        assert_output --partial "passed over"
        assert_equal "$(self_cost work "$option"/*.callgrind)" "$ONE_WORK"
    done
}

@test "--until ends the counting in a handler" {
    run -0 cgctl run -q --until=creat -o out "$PROGRAMS/handlers"
    assert_output survived
    assert_equal "$(self_cost work out/*.callgrind)" "$ONE_WORK"
}
