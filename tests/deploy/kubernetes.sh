#!/usr/bin/env bash
# Has a real kube-apiserver, on loopback, judge the manifests. No pod runs.
# Usage: kubernetes.sh FOLDER_OF_PROGRAMS
set -euo pipefail

# In namespaces of its own, so that every port is free and no process outlives it.
if (($$ != 1)); then
    exec unshare --map-root-user --net --mount-proc --pid --fork --kill-child "$0" "$@"
fi
ip link set lo up

PATH=${1:?usage: kubernetes.sh FOLDER_OF_PROGRAMS}:$PATH
deploy=$(cd "$(dirname "$0")/../../deploy" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

die() {
    echo "kubernetes.sh: $*" >&2
    exit 1
}

start_api_server() {
    local token
    token=$(openssl rand -hex 16)
    echo "$token,admin,admin,system:masters" >tokens.csv
    openssl genrsa -out accounts.key 2048 2>/dev/null
    etcd --data-dir etcd &>etcd.log &
    kube-apiserver --etcd-servers http://127.0.0.1:2379 --bind-address 127.0.0.1 \
        --advertise-address 127.0.0.1 --endpoint-reconciler-type none --cert-dir . \
        --token-auth-file tokens.csv --service-cluster-ip-range 10.96.0.0/16 \
        --service-account-issuer test --service-account-key-file accounts.key \
        --service-account-signing-key-file accounts.key &>api.log &
    export KUBECONFIG=$scratch/config KUBECACHEDIR=$scratch/cache
    {
        kubectl config set-cluster test --server https://127.0.0.1:6443 \
            --certificate-authority apiserver.crt
        kubectl config set-credentials test --token "$token"
        kubectl config set-context test --cluster test --user test
        kubectl config use-context test
    } >/dev/null
    until kubectl get --raw /readyz &>/dev/null; do
        kill -0 $! || die "kube-apiserver ended: $(tail api.log etcd.log)"
        sleep 0.5
    done
}

# Pod Security only warns of a StatefulSet or a Deployment, so a warning must fail.
dry_run() {
    kubectl apply --dry-run=server --validate=strict --warnings-as-errors -f -
}

# refuses EDIT CAUSE: shows that the dry run can fail.
refuses() {
    local said
    ! said=$(sed "$1" all.yaml | dry_run 2>&1) || die "it accepts the manifests after $1"
    [[ $said == *"$2"* ]] || die "after $1 it does not say $2: $said"
    echo "refused, as it should be: $1"
}

start_api_server
kubectl version
kubectl kustomize "$deploy" >all.yaml
# A dry run makes nothing, and the rest has to be judged inside this.
kubectl apply -f "$deploy/kubernetes/namespace.yaml"
dry_run <all.yaml
refuses 's/runAsNonRoot: true/runAsNonRoot: false/' 'violate PodSecurity "restricted'
refuses 's/readinessProbe:/readynessProbe:/' 'unknown field'
refuses 's/port: 7412/port: 74120/' 'must be between 1 and 65535'
