# shellcheck shell=bash
# For scripts that run as root: bare Debian 12 systems to chroot into, under the folder `scratch`.
# Nothing of the host is mounted in them, so deleting them can touch nothing else.

die() {
    echo "${0##*/}: $*" >&2
    exit 1
}

# isolate [ARGUMENT]...: starts the script again in namespaces of its own, so that no mount or
# process outlives it, and sets `scratch`.
isolate() {
    (($$ == 1)) || exec unshare --mount-proc --pid --fork --kill-child "$0" "$@"
    scratch=$(mktemp -d)
    trap 'unmount_roots; rm -rf --one-file-system "$scratch"' EXIT
}

unmount_roots() {
    local target
    while read -r target; do
        [[ $target != "$scratch"/* ]] || umount --lazy "$target"
    done < <(findmnt --list --noheadings --output TARGET)
}

# The one that the host's apt uses. With none, debootstrap has a default.
debian_mirror() {
    # shellcheck disable=SC2016 # apt's own syntax.
    apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p
}

# new_root FOLDER
new_root() {
    if [[ ! -d $scratch/bare ]]; then
        echo "== debootstrap"
        debootstrap --variant=minbase bookworm "$scratch/bare" "$(debian_mirror)" >/dev/null
        cp /etc/hosts "$scratch/bare/etc"
    fi
    cp -a "$scratch/bare" "$1"
    mount_system_folders "$1"
}

mount_system_folders() {
    mount -t proc proc "$1/proc"
    mount -t tmpfs shm "$1/dev/shm"
    mount -t devpts -o newinstance,ptmxmode=0666 devpts "$1/dev/pts"
}

# lend_trust ROOT: prints the variable that makes npm there trust what this machine does, which may
# include the certificate of a proxy.
lend_trust() {
    cp /etc/ssl/certs/ca-certificates.crt "$1/tmp/trusted.crt"
    echo NODE_EXTRA_CA_CERTS=/tmp/trusted.crt
}
