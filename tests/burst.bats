#!/usr/bin/env bats
# Many commands, in a row and at once.
# Runs on each Valgrind.
# shellcheck disable=SC2154,SC2016

load lib/common
load lib/control

setup_file() { build_worker; }
setup() { enter_sandbox; }
teardown() { end_started; }

commands_in_a_row() {
    launch --now -- "$1"
    # bats traces each command of its own shell, which would take longer than cgctl does.
    sh -ec 'for _ in $(seq 500); do for verb in zero status start zero; do
        cgctl $verb "$0" >/dev/null; done; done' "$pid"
    order alpha
    assert_phases "1 0 0" "$(cgctl dump "$pid")"
}

@test "2,000 commands in a row reach a busy target" { commands_in_a_row busy; }
@test "2,000 commands in a row reach a blocked target" { commands_in_a_row blocked; }

twenty_dumps_at_once() {
    local dumpers=()
    for i in {1..20}; do
        cgctl dump "$pid" --reason="r$i" >"path.$i" 2>/dev/null 3>&- &
        dumpers+=($!)
    done
    for dumper in "${dumpers[@]}"; do wait "$dumper"; done
    assert_equal "$(sort -u path.* | wc -l)" 20
    for i in {1..20}; do grep -qx "desc: Trigger: dump r$i" "$(<"path.$i")"; done
    mapfile -t files < <(cat path.*)
    assert_phases "1 0 0" "${files[@]}"
}

@test "20 dumps of a run at once each get their own file" {
    launch --now -- blocked alpha
    twenty_dumps_at_once
}

@test "20 dumps of a foreign process at once each get their own file" {
    launch_plain -- busy alpha
    twenty_dumps_at_once
}
