#!/usr/bin/env bash
# Runs libFuzzer on each fuzzer in turn. Usage: run.sh BUILD_FOLDER [SECONDS [NAME]...]
set -euo pipefail

build=${1:?usage: run.sh BUILD_FOLDER [SECONDS [NAME]...]}
seconds=${2:-600}
names=("${@:3}")
((${#names[@]} > 0)) || names=(protocol scene compact http checkpoint rigid planar particles)
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

# The schema's field names, and a few numbers that are trouble.
{
    sed -nE 's/^ *(optional |repeated )?[A-Za-z0-9.]+ ([a-z_]+) = [0-9].*/"\\"\2\\":"/p' \
        "$root"/proto/orrery/v1/*.proto | sort -u
    printf '"%s"\n' e-30 e-7 e7 e30 e300 4294967295 true false '{}' '[]'
} >"$build/words"

# A failed check of cmocka's then aborts.
export CMOCKA_TEST_ABORT=1
for name in "${names[@]}"; do
    mkdir -p "$build/corpus/$name"
    [[ $name != scene ]] || cp "$root"/server/scenes/*.json "$build/corpus/scene"
    seeds=$root/tests/fuzz/seeds/$name
    timeout_s=30
    if [[ $name =~ ^(rigid|planar|particles)$ ]]; then
        seeds=$root/tests/fuzz/seeds/random
        # Their worst scenes take seconds when optimised, and twenty times as long here.
        timeout_s=300
    fi
    [[ ! -d $seeds ]] || cp "$seeds"/* "$build/corpus/$name"
    "$build/bin/fuzz_$name" -max_total_time="$seconds" -timeout="$timeout_s" -max_len=8192 \
        -dict="$build/words" -artifact_prefix="$build/$name-" "$build/corpus/$name"
done
