#!/usr/bin/env bash
# Profiles two phases of phases.c from outside. Needs cgctl on PATH, and leaves the run in
# cgctl.out/ of the current folder.
set -euo pipefail

work=$(mktemp -d)
pid=
clean_up() {
    [[ -z $pid ]] || cgctl kill "$pid" >/dev/null
    rm -rf "$work"
}
trap clean_up EXIT

show() {
    printf '\n$ %s\n' "$*" >&2
    "$@"
}

hear() {
    local reply
    read -r -t 60 reply <&4
    echo "(the program says: $reply)"
}

cc -g -O1 -fno-inline -o "$work/phases" "$(dirname "$0")/phases.c"
mkfifo "$work/requests" "$work/replies"

pid=$(show cgctl run --detach "$work/phases" "$work/requests" "$work/replies")
echo "$pid"
exec 3<>"$work/requests" 4<>"$work/replies"
hear

show cgctl start "$pid"
for phase in sort search; do
    echo "$phase" >&3
    hear
    show cgctl dump "$pid" --reason="$phase"
done
show cgctl kill "$pid"
pid=

show cgctl report --by=dump
show cgctl report --top=4 cgctl.out/latest@sort
show cgctl report --top=4 cgctl.out/latest@search
