#!/usr/bin/env bash
# Follows deploy/Dockerfile with no container engine: each stage is a chroot into a bare Debian 12.
# Then it runs the entry point and the health check in the last one. It must be run as root.
set -euo pipefail

checkout=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/support/bare_root.sh
source "$checkout/tests/support/bare_root.sh"
isolate "$@"

declare -A stages=()

# The Dockerfile, with one instruction to a line.
instructions() {
    grep -vE '^\s*(#|$)' "$checkout/deploy/Dockerfile" | sed -e ':more' -e '/\\$/{N; s/\\\n//; b more}'
}

# What .dockerignore lets in, of the files that Git does not ignore.
gather_context() {
    mkdir "$scratch/context"
    sed -n 's/^!//p' "$checkout/.dockerignore" |
        xargs git -C "$checkout" ls-files -z --cached --others --exclude-standard -- |
        tar -C "$checkout" --null -T - -c | tar -C "$scratch/context" -x
}

# begin_stage IMAGE [AS NAME]
begin_stage() {
    [[ $1 == debian:12-slim ]] || die "cannot stand in for the image $1"
    root=$scratch/stage-${#stages[@]} folder=/ user=0:0 variables=()
    stages[${3:-last}]=$root
    new_root "$root"
}

# inside COMMAND...: replaces this shell with it, in the present stage.
inside() {
    exec chroot --userspec="$user" "$root" env -i -C "$folder" HOME=/root \
        PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "${variables[@]}" "$@" \
        </dev/null
}

run_step() {
    (inside "$(lend_trust "$root")" CMAKE_BUILD_PARALLEL_LEVEL="$(nproc)" sh -c "$1")
}

# copy_step [--from=STAGE] SOURCE... FOLDER
copy_step() {
    local from=$scratch/context to=${*: -1} source
    if [[ $1 == --from=* ]]; then
        from=${stages[${1#--from=}]}
        shift
    fi
    [[ $to == /* ]] || to=$folder/$to
    mkdir -p "$root$to"
    for source in "${@:1:$#-1}"; do
        [[ ! -d $from/$source ]] || source+=/.
        cp -a "$from/$source" "$root$to"
    done
}

# read_command ARRAY TEXT: from the JSON at the end of TEXT.
read_command() {
    mapfile -t "$1" < <(node -p 'JSON.parse(process.argv[1]).join("\n")' "[${2#*[}")
}

follow() {
    local verb rest words
    while read -r verb rest; do
        echo "== $verb $rest"
        read -ra words <<<"$rest"
        case $verb in
        FROM) begin_stage "${words[@]}" ;;
        WORKDIR) folder=$rest && mkdir -p "$root$folder" ;;
        COPY) copy_step "${words[@]}" ;;
        RUN) run_step "$rest" ;;
        USER) user=$rest ;;
        ENV) variables+=("${words[@]}") ;;
        EXPOSE) ;;
        HEALTHCHECK) read_command health_check "$rest" ;;
        ENTRYPOINT) read_command entry_point "$rest" ;;
        *) die "cannot follow $verb" ;;
        esac
    done < <(instructions)
}

try_image() {
    local server address url
    [[ $(inside id -u) != 0 ]] || die "the image runs as root"
    variables+=(ORRERY_BIND=127.0.0.1 ORRERY_PORT=0 ORRERY_DATA=/var/lib/orrery)
    inside "${entry_point[@]}" >"$scratch/out" &
    server=$!
    until grep -qs '^viewer at' "$scratch/out"; do
        kill -0 $server
        sleep 0.1
    done
    address=$(sed -n 's/^listening on //p' "$scratch/out")
    url=$(sed -n 's/^viewer at //p' "$scratch/out")
    variables+=("ORRERY_HTTP_PORT=$(tr -d / <<<"${url##*:}")")

    (inside "${health_check[@]}") || die "the health check fails on a server that is ready"
    (inside orrery --server "$address" impulse yard crate 60 80 0)
    node -e 'fetch(process.argv[1]).then((answer) => process.exit(answer.ok ? 0 : 1))' \
        "${url}orrery.js" || die "the server has no viewer"
    kill $server
    wait $server || die "the server did not stop cleanly"
    ! (inside "${health_check[@]}") 2>/dev/null || die "the health check passes with no server"
}

health_check=() entry_point=()
gather_context
follow
try_image
echo "The Dockerfile's steps ran, and their result serves rooms and the viewer as user $user."
