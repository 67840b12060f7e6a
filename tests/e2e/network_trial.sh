#!/usr/bin/env bash
# Bots play the ball game over bad links, live through two outages, and must agree on the result.
#
#     network_trial.sh SERVER CLI BOT BAD_LINK
#
# The server and each bot have a network namespace of their own, with no route to anywhere else.
# The namespaces have no names, so they go with their processes. Exits 77 if it cannot make them.
set -euo pipefail

readonly server=$1 cli=$2 bot=$3 bad_link=$4
readonly users=(ann bob cy) server_ip=192.0.2.1 outage_s=5 patience_s=200

skip() {
    echo "skipped: $1"
    exit 77
}

if [[ ${5:-} != inside ]]; then
    for program in unshare nsenter ip; do
        command -v "$program" >/dev/null || skip "$program is not installed"
    done
    unshare --net ip tuntap add mode tun 2>/dev/null ||
        skip "this user cannot make network namespaces and tun devices"
    exec unshare --net bash "$0" "$@" inside
fi

work=$(mktemp -d)
pids=()
declare -A host_of link_of

clean_up() {
    kill "${pids[@]}" 2>/dev/null || true
    wait
    rm -rf "$work"
}
trap clean_up EXIT

fail() {
    echo "FAILED: $1"
    tail -n 30 "$work"/*.log
    exit 1
}

# await WHAT COMMAND...
await() {
    until "${@:2}"; do
        ((SECONDS < patience_s)) || fail "still waiting for $1 after $patience_s s"
        sleep 0.1
    done
}

# start LOG COMMAND...: it ends by itself even if this script is killed.
start() {
    timeout --foreground $((patience_s + 20)) "${@:2}" >"$work/$1.log" 2>&1 &
    pids+=($!)
}

child_of() {
    local child
    read -r child _ <"/proc/$1/task/$1/children" || [[ -n $child ]] && echo "$child"
}

has_own_namespace() {
    local child
    child=$(child_of "$1") && [[ $(readlink "/proc/$child/ns/net") != $(readlink /proc/$$/ns/net) ]]
}

has_device() {
    ip link show "$1" &>/dev/null
}

on_host() {
    nsenter --target "${host_of[$1]}" --net "${@:2}"
}

# make_host USER NUMBER
make_host() {
    local user=$1 ip=192.0.2.$((10 + $2))
    start "host-$user" unshare --net sleep infinity
    await "$user's namespace" has_own_namespace $!
    host_of[$user]=$(child_of $!)
    start "link-$user" "$bad_link" "to-$user" "of-$user" "$2"
    await "$user's link" has_device "of-$user"
    link_of[$user]=$(child_of $!)
    ip link set "of-$user" netns "${host_of[$user]}"
    ip address add "$server_ip" peer "$ip" dev "to-$user"
    ip link set "to-$user" up
    on_host "$user" ip address add "$ip" peer "$server_ip" dev "of-$user"
    on_host "$user" ip link set "of-$user" up
}

token() {
    "$cli" token --secret-file "$work/secret" --user "$1" --role "$2" --room ball
}

count() {
    grep -c "$2" "$work/$1.log" || true
}

# has_more LOG PATTERN COUNT
has_more() {
    (($(count "$1" "$2") > $3))
}

# outage WHAT SIGNAL USER...
outage() {
    local user
    local -A returns
    echo "at $SECONDS s: $1 for $outage_s s: ${*:3}"
    for user in "${@:3}"; do
        returns[$user]=$(count "$user" ^reconnected)
        kill "-$2" "${link_of[$user]}"
    done
    sleep "$outage_s"
    for user in "${@:3}"; do kill -HUP "${link_of[$user]}"; done
    for user in "${@:3}"; do
        await "$user to return" has_more "$user" ^reconnected "${returns[$user]}"
    done
    echo "at $SECONDS s: all are back"
}

# The result of a match as the server's own network saw it, in the bots' words.
true_result() {
    local line match="" score="" value
    while read -r line; do
        value=${line#*\": }
        case $line in
        *'game_state "match"'*) match=$value ;;
        *'game_state "score"'*) score=$value ;;
        *'game_state "winner": "'*) [[ $match != "$1" ]] || echo "match $1 won by $value with $score" ;;
        esac
    done <"$work/witness.log"
}

ip link set lo up
head -c 32 /dev/urandom | base64 >"$work/secret"
start server "$server" --bind 0.0.0.0 --port 7400 --threads 1 --secret-file "$work/secret"
await "the server" has_more server 7400 0
ORRERY_TOKEN=$(token witness spectator) start witness "$cli" --server 127.0.0.1:7400 watch ball --game

for number in "${!users[@]}"; do make_host "${users[number]}" "$number"; done
echo "pings over one link, in ms:" \
    "$(on_host ann "$cli" --server "$server_ip:7400" --token "$(token ann player)" ping --count 8 |
        cut -d ' ' -f 3 | paste -s -d ' ')"

for user in "${users[@]}"; do
    ORRERY_TOKEN=$(token "$user" player) \
        start "$user" nsenter --target "${host_of[$user]}" --net "$bot" "$server_ip:7400" "$user"
done
for user in "${users[@]}"; do await "$user to join" has_more "$user" ^score 0; done
sleep 1 # So that the outage finds them running.

outage "a silent blackhole" USR1 ann bob
outage "reset connections" USR2 "${users[@]}"

match=$(($(count witness 'game_state "winner": "') + 1))
await "match $match to end" has_more witness 'game_state "winner": "' $((match - 1))
expected=$(true_result "$match")
echo "at $SECONDS s, at the server: $expected"
for user in "${users[@]}"; do
    await "$user to see the result" has_more "$user" "^match $match " 0
    seen=$(grep -m 1 "^match $match " "$work/$user.log")
    echo "$user: $seen, after $(count "$user" ^dropped) drops"
    sed -n 's/^dropped: /    /p' "$work/$user.log"
    [[ $seen == "$expected" ]] || fail "$user disagrees"
    (($(count witness "player \"$user\" joined") == 1)) || fail "$user did not keep one seat"
done
(($(count witness 'player .* left') == 0)) || fail "a seat was lost"

for user in "${users[@]}"; do
    kill "${link_of[$user]}"
    await "$user's link to end" has_more "link-$user" ^carried 0
    echo "$user's link $(grep ^carried "$work/link-$user.log")"
done
