# shellcheck shell=bash
# The newcomer's steps in a fresh clone. Usage: readme.sh STEP
# shellcheck source=tests/newcomer/common.sh
source "$(dirname "$0")/common.sh"
cd ~/orrery || exit

is_written() {
    sed -n 's/ *# .*//; s/^    //p' README.md | grep -xF -- "$1" >/dev/null ||
        fail "no code block of the README has the line: $1"
}

as_written() {
    is_written "$1" && eval "$1"
}

# For a line that goes on until it is stopped, so that the job's exit status is the program's.
as_written_job() {
    is_written "$1" && eval "exec $1"
}

find_the_programs() {
    # shellcheck disable=SC2016 # It is quoted from the README.
    as_written 'export PATH="$PWD/build/release/bin:$PATH"'
}

# All of `./dev run` that needs the network.
build() {
    prints '^orrery-server ' ./dev run --version
}

serve_the_built_in_rooms() {
    serve as_written_job './dev run'
    await 'open this in a browser'
    check_the_viewer
    find_the_programs
    [[ $(as_written 'orrery rooms' | grep -cE ' (rigid|particles|planar) ') == 15 ]] ||
        fail "there are not fifteen rooms"
    as_written 'orrery impulse yard crate 100 50 0'
    local server=$job
    in_terminal as_written_job 'orrery watch yard'
    await crate
    crash
    job=$server
    press_ctrl_c
}

serve_a_room_of_ones_own() {
    find_the_programs
    # shellcheck disable=SC2016 # Markdown's fences.
    sed -n '/^```json$/,/^```$/{/^```/!p}' README.md >drop.json
    write_level arena.glb
    serve as_written_job './dev run'
    as_written 'orrery create drop drop.json'
    as_written 'orrery-gltf arena.glb | orrery create arena -'
    prints crate orrery watch arena --count 1
    press_ctrl_c
    serve as_written_job 'orrery-server --room drop=drop.json'
    prints ball orrery watch drop --count 1
    press_ctrl_c
    prints '"tick":120.*"ball"' as_written 'orrery-server simulate drop.json --ticks 120'
}

lose_nothing() {
    find_the_programs
    survives_a_crash as_written_job 'orrery-server --data data --record'
}

install_and_pack() {
    as_written 'cmake -S . -B build/install -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=OFF'
    # shellcheck disable=SC2016 # It is quoted from the README.
    as_written 'cmake --build build/install --parallel "$(nproc)"'
    # shellcheck disable=SC2088 # It is quoted from the README.
    as_written 'cmake --install build/install --prefix ~/.local'
    prints '^orrery-server ' ~/.local/bin/orrery-server --version
    prints '^orrery ' ~/.local/bin/orrery --version
    prints '"crate"' ~/.local/bin/orrery-gltf arena.glb
    as_written './dev package'
}

# All of `./dev test` that needs the network.
build_the_tests() {
    prints '^Total Tests: [1-9]' ./dev test --show-only
}

run_the_tests() {
    ./dev test --tests-regex "$TESTS"
}

# They take long, and this system has no micromamba, which they must get by without or ask for.
start_the_other_commands() {
    in_terminal ./dev bench
    await 'Building C object'
    crash
    grep '^dev: ' ~/terminal.txt
    ./dev lint format shell
    ! ./dev lint schema 2>~/terminal.txt || fail "the schema was checked without buf"
    grep micromamba ~/terminal.txt
}

"$1"
