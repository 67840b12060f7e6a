#!/usr/bin/env bash
# Measures a cluster of three nodes over loopback: a rolling restart, a crash, and what Redis costs.
# Usage: cluster.sh FOLDER_OF_PROGRAMS [ROOMS]
set -euo pipefail

bin=${1:?usage: cluster.sh FOLDER_OF_PROGRAMS [ROOMS]}
rooms=${2:-100}
names=(a b c)
# Beside the build, since a temporary folder may not be on a disk.
scratch=$(mktemp -d "$bin/../cluster.XXXXXX")
declare -A pid address http_port
redis=""
loads=()

clean_up() {
    kill -9 "${loads[@]}" "${pid[@]}" "$redis" 2>/dev/null || true
    wait 2>/dev/null
    rm -rf "$scratch"
}
trap clean_up EXIT

# The pid file shows that this very Redis has the port.
start_redis() {
    until [[ -s $scratch/redis.pid ]]; do
        if [[ -z $redis ]] || ! kill -0 "$redis" 2>/dev/null; then
            redis_port=$((20000 + RANDOM % 10000))
            redis-server --bind 127.0.0.1 --port $redis_port --dir "$scratch" --save '' \
                --appendonly yes --appendfsync always --pidfile redis.pid >/dev/null &
            redis=$!
        fi
        sleep 0.1
    done
    redis_url=redis://127.0.0.1:$redis_port
}

get() {
    {
        printf 'GET %s HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n' "$2" >&3
        cat <&3
    } 3<>"/dev/tcp/127.0.0.1/${http_port[$1]}"
}

# start_node NAME [FLAG]...: on the port that it had before, if any.
start_node() {
    local name=$1 port=${address[$1]:-:0}
    rm -f "$scratch/$name.out"
    "$bin/orrery-server" --redis "$redis_url" --node "$name" --port "${port##*:}" --http-port 0 \
        --room "idle=$scratch/idle.json" "${@:2}" >"$scratch/$name.out" 2>>"$scratch/$name.log" &
    pid[$name]=$!
    until grep -qs '^viewer at' "$scratch/$name.out"; do
        kill -0 $! || { cat "$scratch/$name.log" >&2 && return 1; }
        sleep 0.05
    done
    address[$name]=$(sed -n 's/^listening on //p' "$scratch/$name.out")
    http_port[$name]=$(sed -n 's|^viewer at .*:\([0-9]*\)/$|\1|p' "$scratch/$name.out")
    until [[ $(get "$name" /readyz) == *" 200 "* ]]; do sleep 0.05; done
}

stop_node() {
    kill "${pid[$1]}"
    wait "${pid[$1]}"
}

# total METRIC NODE...
total() {
    local name
    for name in "${@:2}"; do get "$name" /metrics; done |
        awk -v name="$1" '$1 == name { sum += $2 } END { print sum + 0 }'
}

# write_scene FILE PERSISTENT: 64 cubes in stacks of four, which never sleep.
write_scene() {
    awk -v persistent="$2" 'BEGIN {
        printf "{\"persistent\": %s, \"sleep\": false, \"bodies\": [", persistent
        printf "{\"motion\": \"static\", \"shapes\": [{\"plane\": {}}]}"
        for (i = 0; i < 64; i++)
            printf ", {\"position\": [%d, %.1f, %d], \"mass\": 10, \"shared\": true, \"shapes\": %s}",
                i % 4 * 2, int(i / 16) + 0.5, int(i / 4) % 4 * 2,
                "[{\"box\": {\"half_extents\": [0.5, 0.5, 0.5]}}]"
        print "]}"
    }' >"$scratch/$1"
}

# start_load SCENE PLAYERS [FLAG]...: one client in each room pushes, and the rest only watch.
start_load() {
    local before
    before=$(total orrery_players "${names[@]}")
    "$bin/orrery" --server "${address[c]}" load --scene "$scratch/$1" --rooms "$2" --seconds 3600 \
        --json "${@:3}" >"$scratch/$1.report" 2> >(grep -v 'shutting down' >&2) &
    loads+=($!)
    until (($(total orrery_players "${names[@]}") == before + $2)); do
        kill -0 $!
        sleep 0.2
    done
}

end_loads() {
    kill -INT "${loads[@]}"
    wait "${loads[@]}"
    loads=()
}

# report TITLE SCENE
report() {
    local json field values=()
    json=$(<"$scratch/$2.report")
    for field in commands refused unanswered moves seats_lost 'snapshot_gap_ms":[^}]*"max'; do
        [[ $json =~ \"$field\":([0-9.]+) ]]
        values+=("${BASH_REMATCH[1]}")
    done
    printf '  %-14s %5d commands, %d refused, %d unanswered; %d moves of clients, %d seats lost;' \
        "$1" "${values[@]:0:5}"
    printf ' longest gap %.0f ms\n' "${values[5]}"
}

rolling_restart() {
    printf '\n## A rolling restart of three nodes: %d rooms of 64 bodies, %d clients at 30 Hz\n\n' \
        "$rooms" $((4 * rooms))
    local name start id same=0 commands=0 verdict
    for name in "${names[@]}"; do start_node "$name" --record; done
    start_load plain.json $((rooms / 2)) --clients $((2 * rooms))
    start_load kept.json $((rooms / 2)) --clients $((2 * rooms))
    for name in "${names[@]}"; do
        sleep 3
        start=$EPOCHREALTIME
        stop_node "$name"
        awk -v name="$name" -v s="$start" -v e="$EPOCHREALTIME" \
            'BEGIN { printf "  node %s exits %.2f s after SIGTERM\n", name, e - s }'
        start_node "$name" --record
    done
    sleep 3
    end_loads
    report "not persistent" plain.json
    report persistent kept.json
    for name in "${names[@]}"; do stop_node "$name"; done
    for id in $("$bin/orrery-server" recordings --redis "$redis_url" | awk '$NF ~ /^load-/ { print $1 }'); do
        verdict=$("$bin/orrery-server" verify --redis "$redis_url" "$id")
        [[ $verdict =~ "the same from tick 0 ".*"commands: "([0-9]+) ]] || continue
        ((++same, commands += BASH_REMATCH[1], 1))
    done
    echo "  $same recordings, of $commands commands, have the hashes of a run in one process"
}

redis_info() {
    redis-cli -p "$redis_port" info | tr -d '\r' | awk -F: '
        $1 ~ /^used_cpu_(sys|user)$/ { cpu += $2 }
        $1 == "used_memory" { memory = $2 }
        $1 == "total_net_input_bytes" { input = $2 }
        END { print cpu, memory, input }'
}

measure_redis() {
    local before
    sleep 10
    before="$EPOCHREALTIME $(redis_info)"
    sleep 15
    echo "$before $EPOCHREALTIME $(redis_info)" | awk -v title="$1" '{
        s = $5 - $1
        printf "  %-42s %5.2f%% of a core %7.1f kB/s in %6.1f MB\n", title, 100 * ($6 - $2) / s,
            ($8 - $4) / s / 1000, $7 / 1e6
    }'
}

redis_cost() {
    printf '\n## What %d rooms of 64 awake bodies cost Redis, with appendfsync always\n\n' "$rooms"
    local name
    redis-cli -p "$redis_port" flushall >/dev/null
    for name in "${names[@]}"; do start_node "$name"; done
    measure_redis "no rooms"
    start_load plain.json "$rooms" --clients "$rooms" --rate 1
    measure_redis "not persistent"
    end_loads
    start_load kept.json "$rooms" --clients "$rooms" --rate 1 --impulse-rate 0
    measure_redis "persistent, no commands"
    end_loads
    start_load kept.json "$rooms" --clients "$rooms" --rate 1 --impulse-rate 10
    measure_redis "persistent, $((10 * rooms)) commands a second"
}

crash() {
    local count start series='orrery_cluster_rooms_total{event="taken_over"}'
    count=$(total orrery_players a)
    printf '\n## kill -9 of a node that has %d of those rooms\n\n' "$count"
    start=$EPOCHREALTIME
    { kill -9 "${pid[a]}" && wait "${pid[a]}"; } 2>/dev/null || true
    until (($(total "$series" b c) >= count)); do sleep 0.05; done
    awk -v s="$start" -v e="$EPOCHREALTIME" 'BEGIN { printf "  all tick again after %.2f s\n", e - s }'
    sleep 3
    end_loads
    report persistent kept.json
}

echo '{}' >"$scratch/idle.json"
write_scene plain.json false
write_scene kept.json true
start_redis
rolling_restart
redis_cost
crash
