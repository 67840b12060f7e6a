#!/usr/bin/env bash
# The install tests. Usage: check.sh TEST, with the variables that CMakeLists.txt sets.
set -euo pipefail
# shellcheck source=tests/support/server.sh
source "$SOURCE_DIR/tests/support/server.sh"

prefix=$WORK_DIR/moved
scratch=$WORK_DIR/$1
rm -rf "$scratch"
mkdir -p "$scratch"
cd "$scratch"
trap stop_server EXIT

fail() {
    echo "$*" >&2
    exit 1
}

# install_and_move BUILD PREFIX: installs elsewhere first, so that a recorded prefix would be wrong.
install_and_move() {
    "$CMAKE" --install "$1" --prefix "$scratch/first" >/dev/null
    rm -rf "$2"
    mv "$scratch/first" "$2"
}

# build_with_cmake PREFIX SOURCE PACKAGE TARGET: makes ./by-cmake.
build_with_cmake() {
    rm -rf consumer
    "$CMAKE" -S "$SOURCE_DIR/tests/install/consumer" -B consumer -DCMAKE_PREFIX_PATH="$1" \
        -DSOURCE="$2" -DPACKAGE="$3" -DTARGET="$4"
    grep -qF "$3_DIR:PATH=$1/" consumer/CMakeCache.txt || fail "CMake found another copy of $3"
    "$CMAKE" --build consumer
    mv consumer/example by-cmake
}

# build_with_pkg_config PREFIX SOURCE MODULE...: makes ./by-pkg-config.
build_with_pkg_config() {
    local file folder text flags
    file=$(find "$1" -name "$3.pc")
    [[ -n $file ]] || fail "$3.pc is not installed"
    folder=$(dirname "$file")
    text=$(PKG_CONFIG_PATH=$folder${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH} \
        pkg-config --cflags --libs "${@:3}")
    # shellcheck disable=SC2162 # pkg-config escapes spaces with backslashes.
    read -a flags <<<"$text"
    # shellcheck disable=SC2086 # One word for each flag.
    "$CC" $CFLAGS "$2" "${flags[@]}" -Wl,-rpath,"$(dirname "$folder")" -o by-pkg-config
}

# The engine is deterministic, so both builds of an example must say the same.
run_engine_examples() {
    local example
    for example in "$SOURCE_DIR"/engine/examples/*.c; do
        build_with_cmake "$1" "$example" orrery orrery::orrery
        build_with_pkg_config "$1" "$example" orrery
        ./by-cmake | tee by-cmake.txt
        [[ -s by-cmake.txt ]] || fail "$example printed nothing"
        ./by-pkg-config | diff by-cmake.txt -
    done
}

fills_a_prefix_that_can_move() {
    install_and_move "$BUILD_DIR" "$prefix"
    "$prefix/bin/orrery-server" --version
    "$prefix/bin/orrery" --version
}

refers_to_neither_source_nor_build_tree() {
    local patterns=(-e "$SOURCE_DIR/" -e "$BUILD_DIR/") program
    # Debug information and assertions name source files on purpose; then only text is searched.
    [[ $CONFIG == Release ]] || patterns+=(--binary-files=without-match)
    if grep -rlF "${patterns[@]}" "$prefix"; then
        fail "the files above name the source or the build tree"
    fi
    while read -r program; do
        [[ $(head -c 2 "$program") != '#!' ]] || continue
        readelf --dynamic "$program" >dynamic.txt
        if grep -F -e "$SOURCE_DIR" -e "$BUILD_DIR" dynamic.txt; then
            fail "$program looks for libraries in the source or the build tree"
        fi
    done < <(find "$prefix" -type f \( -path "$prefix/bin/*" -o -name '*.so*' \))
}

engine_example_runs_from_the_prefix() {
    run_engine_examples "$prefix"
}

client_example_moves_a_crate_on_the_installed_server() {
    local example=$SOURCE_DIR/clients/c/example/push_crate.c program
    build_with_cmake "$prefix" "$example" orrery-client orrery::client
    build_with_pkg_config "$prefix" "$example" orrery-client libuv
    for program in by-cmake by-pkg-config; do
        start_server "$prefix/bin/orrery-server" .
        "./$program" "$server_address" yard crate | tee frames.txt
        # Lines read "tick T: X Y Z". The crate starts at x = 0 and is pushed along x.
        awk '$3 > 0.1 { moved = 1 } END { exit !moved }' frames.txt || fail "the crate did not move"
        "$prefix/bin/orrery" --server "$server_address" rooms | grep yard
        stop_server
    done
}

viewer_is_served_from_the_prefix() {
    local url path
    start_server "$prefix/bin/orrery-server" .
    read -r -t 60 -u 9 _ _ url
    url=${url%/}
    for path in "" orrery.js; do
        exec 8<>"/dev/tcp/127.0.0.1/${url##*:}"
        printf 'GET /%s HTTP/1.0\r\n\r\n' "$path" >&8
        cat <&8 >"answer.$path"
        exec 8<&-
    done
    grep -q '<canvas' answer. || fail "the page is not the viewer"
    grep -q OrreryError answer.orrery.js || fail "/orrery.js is not the SDK"
}

importer_runs_from_the_prefix() {
    echo '{"asset": {"version": "2.0"},
        "extensions": {"KHR_implicit_shapes": {"shapes": [{"type": "box"}]}},
        "nodes": [{"name": "crate", "extensions": {"KHR_physics_rigid_bodies":
            {"motion": {}, "collider": {"geometry": {"shape": 0}}}}}]}' >crate.gltf
    # Out of reach of any node_modules above the build tree.
    local away
    away=$(mktemp -d)
    cp "$prefix/bin/orrery-gltf" "$away"
    "$away/orrery-gltf" crate.gltf >crate.json
    rm -r "$away"
    "$prefix/bin/orrery-server" simulate crate.json --ticks 1 | grep '"name":"crate"'
}

without_node_only_the_viewer_and_the_importer_are_left_out() {
    "$CMAKE" -S "$SOURCE_DIR" -B build -DBUILD_TESTING=OFF -DORRERY_NODE=OFF 2>&1 | tee cmake.txt
    grep -q 'Leaving out the viewer and orrery-gltf: it needs Node.js' cmake.txt ||
        fail "CMake did not say so"
    if "$CMAKE" -S "$SOURCE_DIR" -B build -DORRERY_NODE_CLIENTS=ON; then
        fail "a build that asks for them went on without them"
    fi
}

engine_builds_alone_and_outlives_its_sources() {
    cp -R "$SOURCE_DIR/engine" engine
    "$CMAKE" -S engine -B build -DCMAKE_BUILD_TYPE=None # Unoptimised, to be quick.
    "$CMAKE" --build build --parallel 2
    install_and_move build "$scratch/moved"
    rm -rf engine build
    run_engine_examples "$scratch/moved"
}

"$1"
