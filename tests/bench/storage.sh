#!/usr/bin/env bash
# Measures what storage costs the real server. Usage: storage.sh FOLDER_OF_PROGRAMS [CASE]...
set -euo pipefail
# shellcheck source=tests/support/server.sh
source "$(dirname "${BASH_SOURCE[0]}")/../support/server.sh"

bin=${1:?usage: storage.sh FOLDER_OF_PROGRAMS [cpu|lengths|recovery|replies]...}
rooms=100
cubes=64
# Two pieces of frames from each room.
window_s=8
hour_s=3600
# Beside the programs, since /tmp may be in memory, where a commit costs nothing.
scratch=$(mktemp -d "$bin/../storage.XXXXXX")
servers=() addresses=() loads=()

# Ends the loads first, which would otherwise complain of their servers.
kill_all() {
    local pid
    for pid in "${loads[@]}" "${servers[@]}"; do
        kill -KILL "$pid" || true
        wait "$pid" || true
    done 2>/dev/null
    servers=() addresses=() loads=()
}
trap 'kill_all; rm -rf "$scratch"' EXIT

orrery() {
    "$bin/orrery" --server "$server_address" "$@"
}

heading() {
    printf '\n## %s\n\n' "$1"
}

# serve [FLAG]...: with one empty room in place of the built-in ones.
serve() {
    start_server "$bin/orrery-server" "$scratch" --room "empty=$scratch/empty.json" "$@"
    servers+=("$server_pid") addresses+=("$server_address")
}

count_rooms() {
    orrery rooms --json | grep -o "\"awake_bodies\":$((cubes + 1))\b" | wc -l
}

# start_load SCENE CLIENTS: returns once the rooms are there.
start_load() {
    "$bin/orrery" --server "$server_address" load --rooms "$rooms" --scene "$scratch/$1.json" \
        --clients "$2" --players "$2" --rate 30 --seconds "$hour_s" >/dev/null &
    loads+=($!)
    until [[ $(count_rooms) == "$rooms" ]]; do
        kill -0 "${loads[-1]}"
        sleep 0.1
    done
}

# Prints the time; then for each server its processor time in clock ticks, with all its threads and
# the kernel's part, and the sum of its busy rooms' ticks.
take_mark() {
    local i
    printf '%s' "$EPOCHREALTIME"
    for i in "${!servers[@]}"; do
        server_address=${addresses[i]} orrery rooms --json | sed 's/"name"/\n/g' |
            sed -n 's/^:"load-.*"tick":\([0-9]*\).*/\1/p' >"$scratch/ticks"
        awk 'NR == 1 { cpu = $14 + $15; next } { ticks += $1 } END { printf " %d %d", cpu, ticks }' \
            "/proc/${servers[i]}/stat" "$scratch/ticks"
    done
    echo
}

# The two servers run at once, so that whatever else slows the machine slows both.
compare_cpu() {
    local i
    heading "CPU of the server for $rooms awake rooms of $cubes bodies, with $1 clients"
    serve
    start_load turntable "$1"
    serve --data "$scratch/cpu-$1" --record
    start_load turntable "$1"
    for i in $((window_s / 2)) "$window_s" "$window_s" "$window_s"; do
        sleep "$i"
        take_mark
    done >"$scratch/marks"
    kill_all
    printf '%-20s%10s%10s%10s%20s\n' "us a room's tick" without --record ratio "tick rates, Hz"
    awk -v hz="$(getconf CLK_TCK)" -v rooms="$rooms" '
        function row(label, from, was, a, b, s) {
            split(from, was)
            a = ($2 - was[2]) / ($3 - was[3])
            b = ($4 - was[4]) / ($5 - was[5])
            s = rooms * ($1 - was[1])
            printf "%-20s%10.1f%10.1f%10.3f%14.1f%6.1f\n", label, 1e6 * a / hz, 1e6 * b / hz, b / a,
                ($3 - was[3]) / s, ($5 - was[5]) / s
        }
        NR == 1 { first = $0 }
        NR > 1 { row("window " NR - 1, last) }
        { last = $0 }
        END { row("all", first) }' "$scratch/marks"
}

case_cpu() {
    compare_cpu 0
    compare_cpu $((4 * rooms))
}

# measure NAME COMMAND...: notes its seconds and its peak memory, in KiB.
measure() {
    /usr/bin/time -f '%e %M' -o "$scratch/$1.cost" "${@:2}"
}

# Prints one column of `case_lengths`.
try_length() {
    local data=$scratch/length-$1 file=$scratch/length-$1.export id name seconds kib
    id=$(measure record "$bin/orrery-bench-storage" record "$scratch/turntable.json" "$data" "$1")
    measure export "$bin/orrery-server" export --data "$data" "$id" "$file" >/dev/null
    measure verify "$bin/orrery-server" verify "$file" >"$scratch/verdict" 2>&1 ||
        { cat "$scratch/verdict" >&2 && return 1; }
    serve --data "$data"
    "$bin/orrery-bench-storage" replay "${server_address##*:}" "$id" | tr ' ' '\n'
    awk '/^VmHWM:/ { print 0, $2 }' "/proc/$server_pid/status" >"$scratch/replay.cost"
    kill_all
    for name in record replay export verify; do
        read -r seconds kib <"$scratch/$name.cost"
        awk -v kib="$kib" 'BEGIN { printf "%.1f\n", kib / 1024 }'
    done
    echo "$seconds"
    stat -c %s "$data/orrery.db" "$file" | awk -v s="$1" '{ printf "%.1f\n", $1 / 1e6 * 3600 / s }'
}

case_lengths() {
    heading "A recording of $cubes awake bodies under 8 commands a second"
    try_length $((hour_s / 10)) >"$scratch/short"
    try_length "$hour_s" >"$scratch/long"
    printf '%-30s%10s%10s\n' "" "6 minutes" "an hour"
    printf '%s\n' "seek, ms: "{median,worst} "peak MiB: "{record,replay,export,verify} "verify, s" \
        "MB an hour: "{"data folder","export file"} | paste - "$scratch/short" "$scratch/long" |
        awk -F '\t' '{ printf "%-30s%10s%10s\n", $1, $2, $3 }'
}

case_recovery() {
    local round start found
    heading "From starting the server to listing $rooms awake persistent rooms, after kill -9"
    serve --data "$scratch/recovery"
    start_load persistent "$rooms"
    for round in 1 2 3; do
        # Longer than the time between two checkpoints.
        sleep 6
        kill_all
        start=$EPOCHREALTIME
        serve --data "$scratch/recovery"
        found=$(count_rooms)
        awk -v round="$round" -v found="$found" -v start="$start" -v end="$EPOCHREALTIME" \
            'BEGIN { printf "kill %d: %d rooms in %.2f s\n", round, found, end - start }'
        ((found == rooms))
    done
    kill_all
}

case_replies() {
    local count scene
    heading "From a command to its reply, in ms, with 20 a second in each room"
    serve --data "$scratch/replies"
    printf '%-30s%10s%10s%10s%10s%10s%10s\n' "" samples 50% 90% 99% 99.9% max
    for count in 1 "$rooms"; do
        for scene in turntable persistent; do
            printf '%-30s' "rooms: $count, $([[ $scene == persistent ]] || echo "not ")persistent"
            orrery load --rooms "$count" --scene "$scratch/$scene.json" --clients "$count" \
                --impulse-rate 20 --seconds 4 | sed -n 's/^command to reply    //p'
        done
    done
    kill_all
}

echo '{}' >"$scratch/empty.json"
"$bin/orrery-bench-storage" scene "$cubes" >"$scratch/turntable.json"
sed 's/^{/{"persistent":true,/' "$scratch/turntable.json" >"$scratch/persistent.json"

shift
(($# > 0)) || set -- cpu lengths recovery replies
for name; do
    "case_$name"
done
