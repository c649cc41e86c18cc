#!/usr/bin/env bash
# Commands and launches, against callgrind_control and plain valgrind.
# shellcheck source=bench/lib.sh
source "$(dirname "$0")/lib.sh"

cc -g -O1 -pthread -o worker "$ROOT/tests/programs/worker.c"
mkfifo orders

await_ready() {
    for _ in {1..6000}; do
        [[ -e ready.$1 ]] && return
        sleep 0.01
    done
    return 1
}

# Longer than cgctl keeps a connection, so each command starts from nothing.
QUIET=(--prepare 'sleep 1.5')

for mode in busy blocked; do
    pid=$(cgctl run --detach --now ./worker "$mode")
    started+=("$pid")
    await_ready "$pid"
    peer=$(median_ms 10 "callgrind_control -z $pid" --prepare 'sleep 0.2')
    row "zero in a burst, $mode" "$(median_ms 300 "cgctl zero $pid" --warmup 3)" "$peer" ms faster 25
    row "zero after a quiet spell, $mode" "$(median_ms 11 "cgctl zero $pid" "${QUIET[@]}")" "$peer" ms faster 10
    cgctl kill "$pid"

    valgrind -q --tool=callgrind ./worker "$mode" &
    pid=$!
    started+=("$pid")
    await_ready "$pid"
    peer=$(median_ms 10 "callgrind_control -z $pid" --prepare 'sleep 0.2')
    row "zero under plain valgrind, $mode" "$(median_ms 11 "cgctl zero $pid" "${QUIET[@]}")" "$peer" ms faster 10
    cgctl kill "$pid" >/dev/null
    wait "$pid" 2>/dev/null || true
done

pid=$(cgctl run --detach -o idle ./worker blocked)
started+=("$pid")
await_ready "$pid"
sleep 2
supervisor=$(supervisor_of idle)
waiter=$(waiter_of "$pid")
sum_of() { awk -v key="$1" '$1 ~ key { sum += $2 } END { print sum }' "/proc/$supervisor/status" "/proc/$waiter/status"; }
wakes=$(sum_of ctxt_switches)
sleep 3
row "idle supervisor and waiter, against the limit" "$(($(sum_of '^VmRSS') / 1024 + 1))" 10 MiB at-most 1
echo "their wake-ups in three idle seconds: $(($(sum_of ctxt_switches) - wakes))"
cgctl kill "$pid"

# Turn by turn, so that a drift of the machine's speed meets both alike.
compare_launch() {
    local label=$1 target=$2 runs=$3 options=$4 program=$5 ours=() peers=()
    for ((i = 0; i < runs; i++)); do
        ours+=("$(median_ms 1 "cgctl run --now $program")")
        peers+=("$(median_ms 1 "valgrind --tool=callgrind $options $program")")
    done
    middle() { printf '%s\n' "$@" | sort -g | sed -n "$((runs / 2 + 1))p"; }
    row "$label" "$(middle "${ours[@]}")" "$(middle "${peers[@]}")" ms at-most "$target"
}

seq 400000 >numbers
compare_launch "run --now, a job of seconds" 1.05 7 "" "gzip -9 -k -f numbers"
compare_launch "run --now, a program that ends at once" 1.25 21 "" /bin/true
# shellcheck disable=SC2016
echo 'for i in $(seq 200); do /bin/true; done' >many.sh
compare_launch "run --now, a script of 200 processes" 1.25 1 --trace-children=yes "sh many.sh"

rm -f ready.*
# shellcheck disable=SC2046
pid=$(cgctl run --detach --now ./worker blocked $(yes background alpha sleep exit | head -31))
started+=("$pid")
await_ready "$pid"
mapfile -t -O "${#started[@]}" started < <(cgctl list --json | jq '.processes[].pid')
peer=$(median_ms 3 "callgrind_control -d" "${QUIET[@]}")
row "one dump of 32 workers" "$(median_ms 5 "cgctl dump $pid" --prepare 'sleep 3')" "$peer" ms faster 10
cgctl kill "$pid"

cat >mostly_set_up.c <<'END'
static volatile long sink;
__attribute__((noinline)) static void step(long i) { sink += i % 3 ? i : 1; }
__attribute__((noinline)) void solve(void) { for (long i = 0; i < 100000; i++) step(i); }
int main(void) { for (long i = 0; i < 200000000; i++) step(i); solve(); }
END
cc -g -O1 -o mostly_set_up mostly_set_up.c
region=$(median_ms 5 "cgctl run --region=solve ./mostly_set_up")
row "--region, against --toggle-collect" "$region" \
    "$(median_ms 1 "valgrind --tool=callgrind --toggle-collect=solve ./mostly_set_up")" ms faster 7
row "--region, against never instrumenting" "$region" \
    "$(median_ms 5 "valgrind --tool=callgrind --instr-atstart=no ./mostly_set_up")" ms at-most 1.1
