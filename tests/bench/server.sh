#!/usr/bin/env bash
# Measures the real server with `orrery load`, over loopback. Usage: server.sh FOLDER_OF_PROGRAMS
set -euo pipefail
# shellcheck source=tests/support/server.sh
source "$(dirname "${BASH_SOURCE[0]}")/../support/server.sh"

bin=${1:?usage: server.sh FOLDER_OF_PROGRAMS}
slow_step_us=25000
most_bodies=65535
terrain_rooms=100
load_pid=""
scratch=$(mktemp -d)

clean_up() {
    [[ -z $load_pid ]] || kill "$load_pid" 2>/dev/null || true
    stop_server || true
    rm -rf "$scratch"
}
trap clean_up EXIT

orrery() {
    "$bin/orrery" --server "$server_address" "$@"
}

heading() {
    printf '\n## %s\n\n' "$1"
}

# Prints the number of cubes that take about `slow_step_us` to step on this machine.
size_slow_room() {
    local bodies=4096 step_us
    for _ in 1 2; do
        step_us=$(orrery load --bodies "$bodies" --clients 0 --seconds 2 --json |
            sed 's/.*"step_time_us":\([0-9]*\).*/\1/') || return
        bodies=$((bodies * slow_step_us / step_us))
        bodies=$((bodies < most_bodies ? bodies : most_bodies))
    done
    echo "$bodies"
}

# await_room BODIES: waits until the background load's room, of that many bodies, is there.
await_room() {
    until [[ $(orrery rooms --json) == *"\"bodies\":$1,"* ]]; do
        kill -0 "$load_pid"
        sleep 0.1
    done
}

stop_load() {
    kill "$load_pid"
    wait "$load_pid"
    load_pid=""
}

slow_room_beside_others() {
    local cubes
    cubes=$(size_slow_room)
    # Not through the function, whose subshell would take the signal. SIGTERM ends it with a report.
    "$bin/orrery" --server "$server_address" load --bodies "$cubes" --clients 0 --seconds 60 \
        >"$scratch/slow.txt" &
    load_pid=$!
    await_room $((cubes + 1))
    heading "10 rooms of 64 bodies with 40 clients, beside one whose step takes about 25 ms"
    orrery load --rooms 10 --bodies 64 --clients 40 --rate 30 --seconds 10
    stop_load
    heading "The slow room itself"
    grep -E '^(rooms|tick rate|steps) ' "$scratch/slow.txt"
}

# The watchers' longest gap between snapshots should stay under 100 ms. The crowd's rate is low,
# since one process has to decode it all.
join_storm() {
    local room
    "$bin/orrery" --server "$server_address" load --bodies 5000 --clients 2 --seconds 3600 \
        >"$scratch/watchers.txt" &
    load_pid=$!
    await_room 5001
    room=$(orrery rooms --json | sed -n 's/.*"name":"\(load-[^"]*\)".*/\1/p')
    sleep 1
    heading "200 clients that join a room of 5,000 bodies at once"
    orrery load "$room" --clients 200 --players 0 --rate 5 --seconds 2
    stop_load
    heading "Two clients that were watching it at 30 Hz"
    cat "$scratch/watchers.txt"
}

# Prints a scene of rolling hills, a mesh of 500 x 500 x 2 triangles, with a crate on them.
print_terrain() {
    awk -v n=500 'BEGIN {
        printf "{\"bodies\": [{\"motion\": \"static\", \"shapes\": [{\"mesh\": {\"vertices\": [\n"
        for (z = 0; z <= n; z++)
            for (x = 0; x <= n; x++)
                printf "%d,%.4f,%d,\n", x - n / 2, 2 * sin(x / 17) * cos(z / 23), z - n / 2
        printf "], \"indices\": [\n"
        for (z = 0; z < n; z++)
            for (x = 0; x < n; x++) {
                i = z * (n + 1) + x
                printf "%d,%d,%d,%d,%d,%d,\n", i, i + n + 1, i + 1, i + 1, i + n + 1, i + n + 2
            }
        printf "]}}]}, {\"position\": [0, 3, 0], \"shapes\": [{\"box\": {\"half_extents\": [1, 1, 1]}}]}]}\n"
    }'
}

print_memory() {
    awk -v label="$1" '/^VmRSS:/ { printf "%-28s%7.1f MiB resident\n", label, $2 / 1024 }' \
        "/proc/$server_pid/status"
}

# A gap between snapshots, less 16.7 ms, is how late a tick was. The server has one worker.
terrains_beside_others() {
    local load=(load --rooms 10 --bodies 64 --clients 10 --rate 60) i
    print_terrain >"$scratch/terrain.json"
    heading "10 rooms of 64 bodies on one worker, with nothing else going on"
    orrery "${load[@]}" --seconds 10

    "$bin/orrery" --server "$server_address" "${load[@]}" --seconds 3600 >"$scratch/load.txt" &
    load_pid=$!
    await_room 65
    heading "The same, while $terrain_rooms rooms on a 500,000-triangle terrain are uploaded and joined"
    print_memory "no terrain"
    for ((i = 1; i <= terrain_rooms; i++)); do
        orrery create "terrain-$i" "$scratch/terrain.json" >/dev/null
        orrery watch "terrain-$i" --json --count 1 >/dev/null
        ((i > 1 && i < terrain_rooms)) || print_memory "rooms on the terrain: $i"
    done
    echo
    stop_load
    cat "$scratch/load.txt"
}

# print_crowd COUNT SYSTEM GEOMETRY: a scene of that many bodies at one point.
print_crowd() {
    printf '{"system": "%s", "bodies": [' "$2"
    printf "{\"mass\": 1, \"shapes\": [{\"$3\": {\"radius\": 0.5}}]},%.0s" $(seq "$1")
    printf ']}\n'
}

crowds_beside_others() {
    "$bin/orrery" --server "$server_address" load --rooms 10 --bodies 64 --clients 10 --rate 60 \
        --seconds 15 >"$scratch/load.txt" &
    load_pid=$!
    await_room 65
    heading "10 rooms on one worker, beside four with 1,000 to 65,000 bodies at one point"
    print_crowd 1000 rigid sphere | orrery create crowd-1 -
    print_crowd 65000 rigid sphere | orrery create crowd-2 -
    print_crowd 3000 particles sphere | orrery create crowd-3 -
    print_crowd 10000 planar circle | orrery create crowd-4 -
    wait "$load_pid"
    load_pid=""
    cat "$scratch/load.txt"
    grep -E 'crowd-.*(overloaded|failed)' "$scratch/server.log"
}

start_server "$bin/orrery-server" "$scratch"

heading "1,000 pings on a connection that streams 64 bodies at 30 Hz"
orrery load --bodies 64 --clients 1 --rate 30 --ping-rate 100 --seconds 10

heading "200 clients at 30 Hz in a room of 640 bodies, each with an area of interest of 4 m"
orrery load --bodies 640 --clients 200 --radius 4 --seconds 10

join_storm
slow_room_beside_others
stop_server

ORRERY_THREADS=1 start_server "$bin/orrery-server" "$scratch"
terrains_beside_others
stop_server

ORRERY_THREADS=1 start_server "$bin/orrery-server" "$scratch"
crowds_beside_others
stop_server
