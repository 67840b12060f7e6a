#!/usr/bin/env bash
# Does what a newcomer does, as an ordinary user with sudo. In one bare Debian 12 it follows the
# README in a clone of HEAD and makes the package, and in another it uses that. Run it as root.
# Usage: rehearse.sh TESTS, a pattern for the names of the tests that `./dev test` is to run there.
set -euo pipefail

checkout=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/support/bare_root.sh
source "$checkout/tests/support/bare_root.sh"
isolate "$@"

readonly tests=$1 home=/home/ann
failed=""

# new_machine FOLDER: it has sudo, and as in a fresh image no package lists.
new_machine() {
    root=$1
    new_root "$root"
    chroot "$root" apt-get install -y -qq --no-install-recommends sudo &>/dev/null
    rm "$root"/var/lib/apt/lists/*_*
    chroot "$root" useradd --create-home --shell /bin/bash ann
    echo 'ann ALL=(ALL) NOPASSWD: ALL' >"$root/etc/sudoers.d/ann"
    cp -R "$checkout/tests/newcomer" "$root/opt/steps"
    chmod -R a+rX "$root/opt/steps"
}

# online SCRIPT STEP [WRAPPER]...: runs that function of the script as the user.
online() {
    echo "== ${SECONDS}s: $2"
    "${@:3}" chroot --userspec=ann:ann "$root" env -i -C $home HOME=$home USER=ann \
        TESTS="$tests" \
        PATH=/usr/local/bin:/usr/bin:/bin "$(lend_trust "$root")" \
        CMAKE_BUILD_PARALLEL_LEVEL="${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" \
        bash "/opt/steps/$1" "$2" </dev/null || failed+=" $2"
}

# The same with a network of its own, in which the default ports are free.
offline() {
    online "$@" unshare --net sh -c 'ip link set lo up && exec "$@"' sh
}

new_machine "$scratch/builder"
git -c safe.directory="$checkout/.git" clone --quiet --no-local "$checkout" "$root$home/orrery"
chroot "$root" chown -R ann: $home
online readme.sh build
offline readme.sh serve_the_built_in_rooms
offline readme.sh serve_a_room_of_ones_own
offline readme.sh lose_nothing
online readme.sh install_and_pack

new_machine "$scratch/user"
built=$scratch/builder$home/orrery
cp -R "$built"/build/orrery_*.deb "$built"/{engine/examples,clients/c/example}/*.c \
    "$built/tests/install/consumer" "$root/opt" || failed+=" copy_the_package"
online package.sh install_the_package
offline package.sh do_the_main_job
online package.sh install_compilers
offline package.sh build_programs_on_the_libraries
offline package.sh remove_the_package

root=$scratch/builder
online readme.sh build_the_tests
offline readme.sh run_the_tests
online readme.sh start_the_other_commands
[[ -z $failed ]] || die "these steps failed:$failed"
echo "The README and the package work as they say, after ${SECONDS}s."
