#!/usr/bin/env bats
# Runs that consist of parts: MPI ranks, shards and loose dumps.
# shellcheck disable=SC2154,SC2016

load lib/common
load lib/control

setup_file() { build_worker; }
setup() { enter_sandbox; }
teardown() { end_started; }

on_loopback() {
    timeout 120 mpiexec.mpich -launcher fork -hosts 127.0.0.1 -localhost 127.0.0.1 "$@" 3>&-
}

@test "mpiexec gives one run with a part for each rank" {
    mpicc.mpich -g -O1 -o ranks "$TESTS/programs/ranks.c"
    export UCX_TLS=self,sm UCX_MEM_EVENTS=no
    on_loopback -n 4 cgctl run -q --from=work -o out ./ranks
    cgctl report --by=process --json out >parts.json
    assert_equal "$(jq -c '[.processes[].part] | unique' parts.json)" '["rank-0","rank-1","rank-2","rank-3"]'
    for rank in 0 1 2 3; do
        assert_equal "$(cgctl report --json "out/rank-$rank" | jq '.functions[] | select(.name == "step").calls')" $((rank + 1))
    done
}

@test "a second job needs --force, which leaves no rank of the first" {
    on_loopback -n 3 cgctl run -q --now -o out "$WORKER" blocked alpha exit
    run ! on_loopback -n 2 cgctl run -q --now -o out "$WORKER" blocked beta exit
    assert_run "3 0 0" out
    on_loopback -n 2 cgctl run -q --now --force -o out "$WORKER" blocked beta exit
    assert_run "0 2 0" out
}

@test "ranks of Open MPI and Slurm from two hosts are joined, and a missing one is noticed" {
    OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=2 cgctl run -q --now -o east "$WORKER" blocked alpha exit
    SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2 cgctl run -q --now -o west "$WORKER" blocked beta exit
    run -2 cgctl report east
    assert_output --partial "rank 1"
    cgctl gather -o all east west
    assert_run "1 1 0" all
    [[ -d all/rank-0 && -d all/rank-1 ]]
}

@test "ranks that have the same pid stay apart" {
    unshare --map-root-user --pid --fork --mount-proc true 2>/dev/null || skip "no pid namespaces"
    for rank in 0 1; do
        PMI_RANK=$rank PMI_SIZE=2 unshare --map-root-user --pid --fork --mount-proc \
            cgctl run -q --now -o out "$WORKER" blocked alpha exit
    done
    assert_equal "$(cgctl report --by=process --json out | jq -c '[.processes | length, (map(.pid) | unique | length)]')" "[2,1]"
    assert_run "2 0 0" out
}

@test "shards and loose dumps are adopted once, however often they are named" {
    cgctl run -q --now -o one "$WORKER" blocked alpha exit
    cp -r one copy-of-one
    valgrind -q --tool=callgrind "$WORKER" blocked beta stop dump-as "a phase" start delta exit
    gzip -c callgrind.out.*.1 >packed.gz
    for _ in once again; do
        cgctl gather -o all one copy-of-one packed.gz callgrind.out.* .
        assert_run "1 1 1" all
    done
    assert_run "0 1 0" "all@a phase"
    for file in all/*.callgrind; do assert_summary_is_true "$file"; done
    cgctl gather callgrind.out.*
    assert_run "0 1 1" cgctl.out/latest
}

@test "a cut loose dump marks the run incomplete and spoils no other" {
    valgrind -q --tool=callgrind --callgrind-out-file=callgrind.out "$WORKER" blocked alpha dump beta exit
    truncate -s -200 callgrind.out
    run -2 cgctl gather -o all callgrind.out callgrind.out.1
    assert_output --partial callgrind.out
    run -2 cgctl report all
    assert_phases "1 0 0" all/*.callgrind
    run -2 cgctl gather -o none missing
    [[ ! -e none ]]
}

@test "a run of a newer format is refused" {
    mkdir future
    echo '{"format": 2}' >future/manifest.json
    run -2 cgctl report future
    assert_output --partial "newer cgctl"
}

@test "gather names a dump that has gone, and merge a program that failed" {
    run -3 cgctl run -q --now -o out "$WORKER" blocked alpha dump-as first fail
    run -0 cgctl merge out -o merged
    assert_output --partial "the program of out failed"
    rm out/0001-*
    run -2 cgctl gather out
    assert_output --regexp "out/0001-.* is missing"
}
