#!/usr/bin/env bash
# Has Compose and systemd judge their files, with no container engine and no running systemd.
# Usage: lint.sh DOCKER_COMPOSE
set -euo pipefail

compose=${1:?usage: lint.sh DOCKER_COMPOSE}
deploy=$(cd "$(dirname "$0")/../../deploy" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# silently COMMAND...: both only warn of some mistakes, such as a misspelt name.
silently() {
    local said
    said=$("$@" 2>&1) && [[ -z $said ]] && return
    echo "$*: $said" >&2
    return 1
}

silently "$compose" --file "$deploy/compose.yaml" config --quiet

# The program must exist, and is not installed here.
sed 's|^ExecStart=/usr/local/bin/orrery-server$|ExecStart=/bin/true|' \
    "$deploy/systemd/orrery.service" >"$scratch/orrery.service"
silently systemd-analyze verify --recursive-errors=no "$scratch/orrery.service"
# The threshold is in tenths, on a scale from 0 to 10.
systemd-analyze security --offline=yes --threshold=15 "$scratch/orrery.service" | tail -n 1
