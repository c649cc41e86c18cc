#!/usr/bin/env bash
# What top costs a busy target: the time for a fixed amount of work, against the same unwatched.
# shellcheck source=bench/lib.sh
source "$(dirname "$0")/lib.sh"

cc -g -O1 -pthread -o shares "$ROOT/tests/programs/shares.c"

# The live screen is the costlier form, since it keeps the entries up to date.
watch_live() {
    tmux -S tmux.socket -f /dev/null new-session -d -x 120 -y 40 "cgctl top $1"
}

# work_ms WATCHER ROUNDS LAUNCHER...: from the start of the work to the end of the process.
work_ms() {
    local watcher=$1 rounds=$2 job ready began
    shift 2
    rm -f ready.*
    "$@" ./shares calls "$rounds" 2>launch.log &
    job=$!
    for _ in {1..6000}; do
        ready=$(compgen -G 'ready.*') && break
        sleep 0.01
    done
    began=${EPOCHREALTIME/[.,]/}
    "$watcher" "${ready#ready.}"
    wait "$job"
    echo $(((${EPOCHREALTIME/[.,]/} - began) / 1000))
    [[ $watcher == watch_live ]] || return 0
    tmux -S tmux.socket capture-pane -p | grep -q ' major ' || {
        echo "top did not see the work" >&2
        return 1
    }
    tmux -S tmux.socket kill-server
    rm -f tmux.socket
}

# compare LABEL ROUNDS LAUNCHER...: the medians of five turns each.
compare() {
    local label=$1
    shift
    rm -f watched alone
    for _ in {1..5}; do
        work_ms true "$@" >>alone
        work_ms watch_live "$@" >>watched
    done
    row "busy target under top, $label" "$(sort -n watched | sed -n 3p)" \
        "$(sort -n alone | sed -n 3p)" ms at-most 1.15
}

compare "instrumentation off" 20000 cgctl run -q
compare "instrumentation on" 4000 cgctl run -q --now
compare "plain valgrind" 4000 valgrind -q --tool=callgrind
