# shellcheck shell=bash
# What the newcomer's steps share: a server in another terminal, and checks of what it does.
set -euo pipefail
trap 'echo "This has failed: $BASH_COMMAND" >&2' ERR
set -o errtrace

fail() {
    echo "$*" >&2
    exit 1
}

# prints PATTERN COMMAND...: it must succeed, and print a line like that.
prints() {
    local output
    output=$("${@:2}") || fail "failed: ${*:2}"
    grep -m 1 -E -- "$1" <<<"$output" | cut -c -200 || fail "no /$1/ from ${*:2}: $output"
}

# in_terminal COMMAND...: runs it as a job, whose output goes to ~/terminal.txt.
in_terminal() {
    : >~/terminal.txt
    set -m
    "$@" &>~/terminal.txt &
    set +m
    job=$!
}

# await PATTERN: waits for the job to print it, for up to ten minutes.
await() {
    local deadline=$((SECONDS + 600))
    until grep -qE -- "$1" ~/terminal.txt; do
        [[ -e /proc/$job && $SECONDS -lt $deadline ]] || fail "no /$1/ in: $(<~/terminal.txt)"
        sleep 0.1
    done
}

serve() {
    in_terminal "$@"
    await '^viewer at http://127.0.0.1:7401/$'
}

press_ctrl_c() {
    kill -INT -- "-$job"
    wait "$job" || fail "it did not stop cleanly: $(<~/terminal.txt)"
}

crash() {
    kill -KILL -- "-$job"
    wait "$job" 2>/dev/null || true
}

# get PATH: a bare system has no curl.
get() {
    exec 8<>/dev/tcp/127.0.0.1/7401
    printf 'GET %s HTTP/1.0\r\n\r\n' "$1" >&8
    cat <&8
}

check_the_viewer() {
    prints '<canvas' get /
    prints OrreryError get /orrery.js >/dev/null
}

# write_level FILE: a binary glTF file with one body, `crate`.
write_level() {
    local json='{"asset": {"version": "2.0"},
        "extensions": {"KHR_implicit_shapes": {"shapes": [{"type": "box"}]}},
        "nodes": [{"name": "crate", "extensions": {"KHR_physics_rigid_bodies":
            {"motion": {}, "collider": {"geometry": {"shape": 0}}}}}]}'
    # Version 2, of 532 bytes, of which 512 are JSON.
    printf 'glTF\2\0\0\0\24\2\0\0\0\2\0\0JSON%-512s' "$json" >"$1"
}

# survives_a_crash COMMAND...: that serves with a data folder and records.
survives_a_crash() {
    serve "$@"
    orrery create kept - <<<'{"persistent": true}'
    orrery command kept '{"spawn": {"name": "keepsake", "motion": "static"}}'
    crash
    serve "$@"
    prints keepsake orrery watch kept --count 1
    press_ctrl_c
    local recording
    recording=$(orrery-server recordings --data data | awk '/ kept( |$)/ { print $1 }')
    prints ': the same from' orrery-server verify --data data "$recording"
}
