#!/usr/bin/env bash
# Measures what one room costs its origin, watched directly and through two relays, over loopback.
# Usage: relays.sh FOLDER_OF_PROGRAMS [SPECTATORS [SECONDS]]
set -euo pipefail

bin=${1:?usage: relays.sh FOLDER_OF_PROGRAMS [SPECTATORS [SECONDS]]}
crowd=${2:-2000}
seconds=${3:-20}
bodies=64
# The crowd's rate is low, since this machine has to decode it all too.
crowd_rate=10
scratch=$(mktemp -d)
declare -A address http_port
servers=()
loads=()

clean_up() {
    kill "${loads[@]}" "${servers[@]}" 2>/dev/null || true
    wait
    rm -rf "$scratch"
}
trap clean_up EXIT

# start NAME [WORD]...: runs a server, and notes its address and its HTTP port.
start() {
    local name=$1
    shift
    "$bin/orrery-server" "$@" --threads 1 --port 0 >"$scratch/$name.out" 2>"$scratch/$name.log" &
    servers+=($!)
    until grep -qs '^viewer at' "$scratch/$name.out"; do
        kill -0 $! || { cat "$scratch/$name.log" >&2 && return 1; }
        sleep 0.05
    done
    address[$name]=$(sed -n 's/^listening on //p' "$scratch/$name.out")
    http_port[$name]=$(sed -n 's|^viewer at .*:\([0-9]*\)/$|\1|p' "$scratch/$name.out")
}

# metric SERVER NAME
metric() {
    {
        printf 'GET /metrics HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n' >&3
        awk -v name="$2" '$1 == name { print $2 }' <&3
    } 3<>"/dev/tcp/127.0.0.1/${http_port[$1]}"
}

await_spectators() {
    until (($(metric "$1" orrery_spectators) == $2)); do
        kill -0 "${servers[@]}" "${loads[@]}"
        sleep 0.2
    done
}

# watch_on SERVER COUNT [FLAG]...: adds that many spectators of the room.
watch_on() {
    "$bin/orrery" --server "${address[$1]}" load "$room" --players 0 --seconds 3600 \
        --clients "$2" "${@:3}" >"$scratch/$1.load" &
    loads+=($!)
    await_spectators "$1" "$2"
}

stop_watching() {
    kill "${loads[@]}"
    wait "${loads[@]}"
    loads=()
    await_spectators origin 0
}

sample() {
    echo "$EPOCHREALTIME $(metric "$1" process_cpu_seconds_total)" \
        "$(metric "$1" 'orrery_sent_bytes_total{listener="tcp"}')" \
        "$(metric "$1" orrery_snapshots_sent_total)"
}

# measure TITLE SERVER...: prints a line for each.
measure() {
    local name
    local -A before
    printf '\n%s\n' "$1"
    shift
    sleep 1
    for name; do before[$name]=$(sample "$name"); done
    sleep "$seconds"
    for name; do
        echo "${before[$name]} $(sample "$name")" | awk -v name="$name" '{
            s = $5 - $1
            printf "  %-8s %6.2f%% of a core %9.1f kB/s sent %8.0f snapshots/s\n",
                name, 100 * ($6 - $2) / s, ($7 - $3) / s / 1000, ($8 - $4) / s
        }'
    done
}

echo '{}' >"$scratch/empty.json"
start origin --room "empty=$scratch/empty.json"
start first relay --origin "${address[origin]}"
start second relay --origin "${address[origin]}"

# This one only keeps the room open.
"$bin/orrery" --server "${address[origin]}" load --bodies $bodies --clients 0 --seconds 3600 &>/dev/null &
servers=($! "${servers[@]}")
room=""
until [[ -n $room ]]; do
    kill -0 "${servers[@]}"
    sleep 0.1
    room=$("$bin/orrery" --server "${address[origin]}" rooms --json |
        sed -n 's/.*"name":"\(load-[^"]*\)".*/\1/p')
done

printf '\n## One room of %d awake bodies at 60 Hz\n' $bodies
measure "Nobody watches" origin

watch_on origin 2 --rate 30
measure "Two spectators at the origin, at 30 Hz" origin
stop_watching

watch_on origin 2 --rate 60 --velocities
measure "Two spectators at the origin, at 60 Hz with velocities, as a relay asks" origin
stop_watching

watch_on first $((crowd / 2)) --rate $crowd_rate
watch_on second $((crowd / 2)) --rate $crowd_rate
measure "$crowd spectators at $crowd_rate Hz behind two relays" origin first second
stop_watching
