# shellcheck shell=bash
# For scripts: runs a real orrery-server on a free loopback port.

# start_server PROGRAM FOLDER [FLAG]...: sets `server_address` and `server_pid`, and logs in FOLDER.
start_server() {
    local output=$2/server.out log=$2/server.log
    rm -f "$output"
    mkfifo "$output"
    "$1" --bind 127.0.0.1 --port 0 "${@:3}" >"$output" 2>"$log" &
    server_pid=$!
    exec 9<"$output"
    if ! read -r -t 60 -u 9 _ _ server_address || [[ -z $server_address ]]; then
        echo "$1 did not start:" >&2
        cat "$log" >&2
        return 1
    fi
}

# Fails unless the server, if there is one, stops cleanly.
stop_server() {
    local pid=${server_pid:-}
    server_pid=""
    [[ -z $pid ]] || { kill "$pid" && wait "$pid"; }
}
