#!/usr/bin/env bash
# Reading profiles, against callgrind_annotate and against itself on ten times the input.
# shellcheck source=bench/lib.sh
source "$(dirname "$0")/lib.sh"

# against_peer PROFILE TARGET: leaves the peer's peak in peer_mib. It is slow, so it runs once.
against_peer() {
    local profile=$1 seconds kib
    /usr/bin/time -o peer.txt -f '%e %M' callgrind_annotate --auto=no "$profile" >/dev/null
    read -r seconds kib <peer.txt
    peer_mib=$((kib / 1024))
    row "report on $(($(stat -Lc %s "$profile") / 1000000)) MB, against callgrind_annotate" \
        "$(median_ms 10 "cgctl report $profile" --warmup 1)" "$(jq -n "$seconds * 1000")" ms faster "$2"
}

medium=$(cc1_profile 10)
large=$(large_profile)

against_peer "$medium" 80
row "  its peak memory, against the file's size" "$(peak_mib cgctl report "$medium")" \
    $(($(stat -Lc %s "$medium") / 1048576)) MiB at-most 1
against_peer "$large" 150
row "  its peak memory, against the file's size" "$(peak_mib cgctl report "$large")" \
    $(($(stat -Lc %s "$large") / 1048576)) MiB at-most 1
row "  its peak memory, against callgrind_annotate's" "$(peak_mib cgctl report "$large")" \
    "$peer_mib" MiB at-most 0.25

for _ in {1..10}; do cat "$medium"; done >tenfold.out
row "report on one file of ten times the size" "$(median_ms 5 'cgctl report tenfold.out' --warmup 1)" \
    "$(median_ms 10 "cgctl report $medium")" ms at-most 12
rm tenfold.out

valgrind -q --tool=callgrind --callgrind-out-file=dump ls -l /usr >/dev/null
for i in {1..1000}; do cp dump "$i"; done
many=$(median_ms 5 "cgctl report $(echo {1..1000})" --warmup 1)
row "report on 1,000 dumps, against 100" "$many" "$(median_ms 10 "cgctl report $(echo {1..100})")" \
    ms at-most 12
core=$(taskset -cp $$ | sed 's/.*: //; s/[-,].*//')
row "  on all $(nproc) cores, against one" "$many" \
    "$(median_ms 5 "taskset -c $core cgctl report $(echo {1..1000})")" ms faster 1.5
