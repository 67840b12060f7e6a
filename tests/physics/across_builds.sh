#!/usr/bin/env bash
# Compares every kernel set's hashes from gcc, from clang and for 64-bit Arm. The calling build stands
# for one of the compilers, and the other two are built here.
# Usage: across_builds.sh SOURCE_DIR WORK_DIR PRINT_HASHES OTHER_COMPILER
set -euo pipefail
source_dir=$1
work_dir=$2
print_hashes=$3
other_compiler=$4

# build NAME COMPILER [CMAKE_ARGUMENT]...
build() {
  local folder=$work_dir/$1 compiler=$2
  shift 2
  cmake -S "$source_dir/engine" -B "$folder" -DCMAKE_C_COMPILER="$compiler" "$@" >/dev/null
  cmake --build "$folder" --target orrery --parallel 2 >/dev/null
  "$compiler" -std=c17 -O1 -ffp-contract=off -static -I"$source_dir/tests" \
    -I"$source_dir/engine/include" "$source_dir"/tests/physics/{print_hashes,turmoil*}.c \
    "$folder/liborrery.a" -lm -o "$folder/print_hashes"
}

for tool in "$other_compiler" aarch64-linux-gnu-gcc qemu-aarch64; do
  if ! command -v "$tool" >/dev/null; then
    echo "Skipped: $tool is missing; ./dev test installs it."
    exit 77
  fi
done

build other "$other_compiler"
build arm aarch64-linux-gnu-gcc -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64
{
  "$print_hashes"
  "$work_dir/other/print_hashes"
  qemu-aarch64 "$work_dir/arm/print_hashes" lanes
} | tee "$work_dir/hashes"

grep -q '^neon ' "$work_dir/hashes"
[ "$(grep -c '^scalar ' "$work_dir/hashes")" -eq 2 ]
[ "$(cut -d' ' -f2- "$work_dir/hashes" | sort -u | wc -l)" -eq 1 ]
