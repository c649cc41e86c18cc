#!/usr/bin/env bash
# soak.sh [COMMANDS [SEED]]: mixed commands to busy, blocked, threaded and forking targets, while
# commands, agents and supervisors are killed at random. Fails if a target dies or hangs, a command
# that was left alone fails, or an acknowledged dump is missing.
# shellcheck source=bench/lib.sh
source "$(dirname "$0")/lib.sh"

commands=${1:-10000}
RANDOM=${2:-1}
cc -g -O1 -pthread -o worker "$ROOT/tests/programs/worker.c"

modes=(busy blocked threads forks)
pids=()
for mode in "${modes[@]}"; do
    mkdir "$mode"
    mkfifo "$mode/orders"
    pids+=("$(cd "$mode" && cgctl run --detach --now -o out ../worker "$mode")")
done
started+=("${pids[@]}")

# kill_found FINDER ARGUMENT
kill_found() {
    local victim
    victim=$("$@") && kill -KILL "$victim" 2>/dev/null
}

verbs=(dump dump dump zero zero status status "status --stack" start start stop toggle pause resume resume)
killed=0 agents=0 supervisors=0 failures=0
for ((n = 1; n <= commands; n++)); do
    which=$((RANDOM % 4)) luck=$((RANDOM % 1000))
    read -ra command <<<"cgctl ${verbs[RANDOM % ${#verbs[@]}]} ${pids[which]}"
    status=0
    if ((luck < 150)); then
        timeout --foreground -s KILL "$(printf 0.%04d $((RANDOM % 120 + 1)))" "${command[@]}" >output 2>errors || status=$?
        ((status == 0)) || killed=$((killed + 1))
    elif ((luck < 160)); then
        "${command[@]}" >output 2>errors &
        if kill_found agent_of "${pids[which]}"; then agents=$((agents + 1)); fi
        wait $! || status=$?
    else
        if ((luck < 162)) && kill_found supervisor_of "${modes[which]}/out"; then supervisors=$((supervisors + 1)); fi
        "${command[@]}" >output 2>errors || {
            status=$? failures=$((failures + 1))
            echo "command $n, ${command[*]} (${modes[which]}): $(<errors)"
        }
    fi
    [[ $status != 0 || ${command[1]} != dump ]] || cat output >>acknowledged
    ((n % 1000)) || echo "$n commands" >&2
done

for which in 0 1 2 3; do
    mode=${modes[which]}
    echo "$PWD/$mode/alive alpha" 9<>"$mode/orders" >&9
    timeout 60 sh -c "until [ -e $mode/alive ]; do sleep 0.1; done" || {
        echo "the $mode target is dead or hangs"
        failures=$((failures + 1))
    }
    cgctl kill "${pids[which]}" || failures=$((failures + 1))
    cgctl report --by=dump --json "$mode/out" | jq -r --arg here "$PWD/" '$here + .dumps[].file' >>gathered
done
missing=$(comm -23 <(sort acknowledged) <(sort gathered) | wc -l)
echo "$commands commands; killed: $killed commands, $agents agents, $supervisors supervisors;" \
    "$(wc -l <acknowledged) dumps acknowledged, $missing missing; $failures failures"
((missing == 0 && failures == 0))
