#!/usr/bin/env bash
# Makes a cluster's secrets, and a self-signed certificate to try it with. It replaces no file, so
# to change one, remove it and run this again.
set -euo pipefail

if (($# < 2)); then
    echo "Usage: make-secrets.sh FOLDER HOST_NAME..." >&2
    exit 2
fi
folder=$1
shift

# The folder keeps others out. Its files are open, since each container reads as another user.
mkdir -p "$folder"
chmod 700 "$folder"
cd "$folder"
umask 022

# With no line break, which would become part of a URL.
for name in token-secret redis-password redis-admin-password; do
    [[ -s $name ]] || openssl rand -hex 32 | tr -d '\n' >"$name"
done

digest() {
    openssl dgst -sha256 -r "$1" | cut -d ' ' -f 1
}

# Nobody can be `default`, but it keeps its rights: Redis 7 replays its file as that user, and
# silently drops each script's writes if it may not make them.
cat >redis-users.acl <<END
user default off ~* &* +@all
user orrery on #$(digest redis-password) ~orrery:* &orrery:* +@all -@dangerous +info
user admin on #$(digest redis-admin-password) ~* &* +@all
user probe on nopass +ping
END

if [[ ! -s tls.pem ]]; then
    names=$(printf ',DNS:%s' "$@")
    openssl ecparam -name prime256v1 -genkey -noout >tls.pem
    openssl req -x509 -key tls.pem -days 90 -subj "/CN=$1" -addext "subjectAltName=${names#,}" \
        -out tls.crt || { rm tls.pem && exit 1; }
    cat tls.crt >>tls.pem
fi
