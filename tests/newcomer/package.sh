# shellcheck shell=bash
# The newcomer's steps on a system that has only the package and the examples, in /opt.
# Usage: package.sh STEP
# shellcheck source=tests/newcomer/common.sh
source "$(dirname "$0")/common.sh"

apt_get() {
    sudo DEBIAN_FRONTEND=noninteractive apt-get -y -qq "$@" >/dev/null
}

install_the_package() {
    apt_get update
    apt_get install /opt/orrery_*.deb
    ! command -v cc gcc clang || fail "the package has brought a compiler"
    dpkg-query -W -f 'Depends: ${Depends}\nRecommends: ${Recommends}\n' orrery
    dpkg --verify orrery
    dpkg --listfiles orrery | tee files.txt
    ! grep -vE '^/(\.|usr|usr/(bin|include|lib|share)(/.*)?)$' files.txt ||
        fail "the files above are out of place"
    ! dpkg-deb --contents /opt/orrery_*.deb | grep -vE '^(l.{9}|.rw.r-.r-.) root/root ' ||
        fail "the files above have the wrong owner or mode"
}

do_the_main_job() {
    serve orrery-server
    check_the_viewer
    prints '^tower ' orrery rooms
    orrery impulse yard crate 100 50 0
    prints crate orrery watch yard --count 1
    write_level arena.glb
    orrery-gltf arena.glb >arena.json
    orrery create arena arena.json
    press_ctrl_c
    prints '"tick":60.*"crate"' orrery-server simulate arena.json --ticks 60
    survives_a_crash orrery-server --data data --record
}

install_compilers() {
    apt_get install --no-install-recommends gcc g++ make cmake pkgconf libuv1-dev
}

# build_every_way NAME PACKAGE TARGET [MODULE]...: makes programs/NAME-* of /opt/NAME.c.
build_every_way() {
    local flags
    read -ra flags < <(pkg-config --cflags --libs "$2" "${@:4}")
    cc "/opt/$1.c" "${flags[@]}" -o "programs/$1-pkg-config"
    c++ -Wall -Wextra -Wpedantic -Werror "/opt/consumer/$2.cpp" "${flags[@]}" \
        -o "programs/$1-pkg-config-c++"
    build_with_cmake "/opt/$1.c" "$2" "$3" "programs/$1-cmake"
    build_with_cmake "/opt/consumer/$2.cpp" "$2" "$3" "programs/$1-cmake-c++"
}

# build_with_cmake SOURCE PACKAGE TARGET PROGRAM
build_with_cmake() {
    rm -rf build
    cmake -S /opt/consumer -B build -DSOURCE="$1" -DPACKAGE="$2" -DTARGET="$3" >/dev/null
    cmake --build build >/dev/null
    mv build/example "$4"
}

build_programs_on_the_libraries() {
    local program
    mkdir -p programs
    build_every_way bounce orrery orrery::orrery
    build_every_way push_crate orrery-client orrery::client libuv
    for program in programs/bounce-*; do prints . "$program"; done
    serve orrery-server
    for program in programs/push_crate-*; do prints . "$program" 127.0.0.1:7400 yard crate; done
    press_ctrl_c
}

remove_the_package() {
    apt_get purge orrery
    ! find /usr /etc /var/lib -iname '*orrery*' 2>/dev/null | grep . ||
        fail "the files above were left behind"
    ! /sbin/ldconfig --print-cache | grep orrery || fail "the linker's cache was not renewed"
}

"$1"
