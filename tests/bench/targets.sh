#!/usr/bin/env bash
# Measures the server against its targets, with its clients on the same machine.
# Usage: targets.sh FOLDER_OF_PROGRAMS [CASE]...
set -euo pipefail
# shellcheck source=tests/support/server.sh
source "$(dirname "${BASH_SOURCE[0]}")/../support/server.sh"

bin=${1:?usage: targets.sh FOLDER_OF_PROGRAMS [CASE]...}
cases=("${@:2}")
((${#cases[@]} > 0)) || cases=(snapshots full_house crowd sleepers idlers scaling)
scratch=$(mktemp -d)
others=()

# The newest first, since it may be a client of an older one's room.
stop_others() {
    while ((${#others[@]} > ${1:-0})); do
        kill "${others[-1]}" 2>/dev/null || true
        wait "${others[-1]}" 2>/dev/null || true
        unset 'others[-1]'
    done
}

clean_up() {
    stop_others
    stop_server || true
    rm -rf "$scratch"
}
trap clean_up EXIT

# Plain sockets answer no probes, and one client makes thousands of rooms.
start_afresh() {
    stop_others
    stop_server
    start_server "$bin/orrery-server" "$scratch" --room "empty=$scratch/empty.json" \
        --max-rooms 20000 --silence-timeout-ms 3600000 --max-command-rate 100000
    read -r -u 9 _ _ viewer
    http_port=${viewer##*:}
}

metric() {
    {
        printf 'GET /metrics HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n' >&3
        awk -v name="$1" '$1 == name { print $2 }' <&3
    } 3<>"/dev/tcp/127.0.0.1/${http_port%/}"
}

await_metric() {
    until (($(metric "$1") >= $2)); do
        kill -0 "${others[@]}"
        sleep 0.2
    done
    sleep 1
}

calculate() {
    awk "BEGIN { print $1 }"
}

# row TITLE VALUE [most|least TARGET]
row() {
    awk -v title="$1" -v value="$2" -v side="${3:-}" -v target="${4:-}" 'BEGIN {
        verdict = (side == "most" ? value <= target : value >= target) ? "met" : "MISSED"
        printf "| %-72s | %8.2f | %-14s | %-6s |\n", title, value,
            side ? "at " side " " target : "", side ? verdict : ""
    }'
}

# rates SECONDS METRIC...: sets `rate` to how fast each rises.
rates() {
    local name before=() start=$EPOCHREALTIME i=0
    for name in "${@:2}"; do before+=("$(metric "$name")"); done
    sleep "$1"
    local seconds
    seconds=$(calculate "$EPOCHREALTIME - $start")
    rate=()
    for name in "${@:2}"; do
        rate+=("$(calculate "($(metric "$name") - ${before[i]}) / $seconds")")
        ((++i))
    done
}

# load FLAG...: runs in the background, and leaves its report once it is stopped.
load() {
    "$bin/orrery" --server "$server_address" load --seconds 3600 --json "$@" >"$scratch/report" &
    others+=($!)
}

# reported PATTERN: the number that follows it.
reported() {
    [[ $(<"$scratch/report") =~ \"$1\":([0-9.]+) ]]
    echo "${BASH_REMATCH[1]}"
}

# Sets `room` to one of 64 moving cubes, and `room_cores` to what it costs unwatched.
open_one_room() {
    start_afresh
    load --bodies 64 --clients 0
    await_metric orrery_awake_bodies 64
    room=$("$bin/orrery" --server "$server_address" rooms --json |
        sed -n 's/.*"name":"\(load-[^"]*\)".*/\1/p')
    rates 5 process_cpu_seconds_total
    room_cores=${rate[0]}
}

# Sets `snapshot_us` and `snapshot_bytes`, for the clients that were started last, and stops those.
measure_snapshots() {
    await_metric orrery_spectators "$1"
    rates "$2" process_cpu_seconds_total orrery_snapshots_sent_total \
        'orrery_sent_bytes_total{listener="tcp"}'
    snapshot_us=$(calculate "(${rate[0]} - $room_cores) / ${rate[1]} * 1e6")
    snapshot_bytes=$(calculate "int(${rate[2]} / ${rate[1]} + 0.5)")
    stop_others 1
}

median() {
    printf '%s\n' "$@" | sort -g | sed -n "$((($# + 1) / 2))p"
}

# against_bare_writes TITLE TARGET COMMAND...: the median of three rounds, each beside its own.
against_bare_writes() {
    local ratios=() times=()
    for _ in 1 2 3; do
        "${@:3}" >/dev/null &
        others+=($!)
        measure_snapshots 200 4
        times+=("$snapshot_us")
        ratios+=("$(calculate "$snapshot_us / $("$bin/orrery-bench-sockets" write "$snapshot_bytes" 200 4)")")
    done
    row "$1, us a snapshot of $snapshot_bytes bytes" "$(median "${times[@]}")"
    row "  against a bare write" "$(median "${ratios[@]}")" ${2:+most "$2"}
}

snapshots() {
    open_one_room
    local port=${server_address##*:}
    against_bare_writes "200 readers" 1.25 "$bin/orrery-bench-sockets" watch "$port" 200 "$room"
    against_bare_writes "The same, each with an area" 2.5 \
        "$bin/orrery-bench-sockets" follow "$port" 200 "$room"
    against_bare_writes "200 of our clients, which acknowledge" "" \
        "$bin/orrery" --server "$server_address" load "$room" --clients 200 --players 0 --seconds 3600
}

full_house() {
    start_afresh
    load --rooms 200 --bodies 64 --clients 800 --rate 30
    await_metric orrery_spectators 600
    rates 15 'orrery_tick_lateness_seconds_bucket{le="0.003"}' orrery_tick_lateness_seconds_count \
        process_cpu_seconds_total
    "$bin/orrery" --server "$server_address" load --clients 1 --rate 60 --impulse-rate 47 \
        --seconds 10 --json >"$scratch/probe"
    stop_others
    row "200 rooms with 800 clients: the slowest room's Hz" "$(reported worst)" least 59.9
    row "  % of ticks that start within 3 ms" "$(calculate "100 * ${rate[0]} / ${rate[1]}")" least 99
    row "  cores that the server takes" "${rate[2]}"
    mv "$scratch/probe" "$scratch/report"
    row "  ms from a command to its 60 Hz snapshot, 99th percentile" \
        "$(reported 'command_to_snapshot_ms":[^}]*"p99')" most 19.67
}

crowd() {
    start_afresh
    load --bodies 64 --clients 3000 --players 0 --rate 20
    await_metric orrery_spectators 3000
    rates 10 process_cpu_seconds_total
    stop_others
    row "3,000 spectators at 20 Hz: snapshots a second for each" \
        "$(calculate "$(reported snapshots_per_second) / 3000")" least 19.9
    row "  cores that the server takes" "${rate[0]}"
}

sleepers() {
    start_afresh
    load --rooms 10000 --scene "$scratch/resting.json" --clients 0
    await_metric 'orrery_rooms{state="parked"}' 10001
    rates 10 process_cpu_seconds_total
    row "10,000 sleeping rooms, % of a core" "$(calculate "100 * ${rate[0]}")" most 5
}

idlers() {
    start_afresh
    local before
    before=$(metric process_resident_memory_bytes)
    "$bin/orrery-bench-sockets" idle "${server_address##*:}" 10000 >/dev/null &
    others+=($!)
    await_metric 'orrery_connections{transport="tcp"}' 10000
    row "10,000 idle connections, KiB each" \
        "$(calculate "($(metric process_resident_memory_bytes) - $before) / 10000 / 1024")" most 8
}

# cores_for ROOMS BODIES
cores_for() {
    start_afresh
    load --rooms "$1" --bodies "$2" --clients "$1"
    await_metric orrery_players "$1"
    rates 6 process_cpu_seconds_total
}

scaling() {
    local few
    cores_for 1 640
    few=${rate[0]}
    cores_for 1 6400
    row "The cost of a body, at 6,400 against 640" "$(calculate "${rate[0]} / $few / 10")" most 1.5
    cores_for 20 64
    few=${rate[0]}
    cores_for 200 64
    row "The cost of a room, at 200 against 20" "$(calculate "${rate[0]} / $few / 10")" most 1.5
    open_one_room
    local count costs=()
    for count in 200 2000; do
        "$bin/orrery-bench-sockets" watch "${server_address##*:}" $count "$room" >/dev/null &
        others+=($!)
        measure_snapshots $count 6
        costs+=("$snapshot_us")
    done
    row "The cost of a client, at 2,000 against 200" "$(calculate "${costs[1]} / ${costs[0]}")" most 1.5
}

echo '{}' >"$scratch/empty.json"
echo '{"bodies": [{"motion": "static", "shapes": [{"plane": {}}]},
    {"position": [0, 0.5, 0], "shapes": [{"box": {"half_extents": [0.5, 0.5, 0.5]}}]}]}' \
    >"$scratch/resting.json"
printf '\n| %-72s | %8s | %-14s | %-6s |\n' "The server" Measured Target ""
for each in "${cases[@]}"; do "$each"; done
