# Three nodes, Redis and HAProxy on Kubernetes 1.30 or later. See docs/operations.md.
# It is in this folder since it may read no file above it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: orrery

resources:
  - kubernetes/namespace.yaml
  - kubernetes/nodes.yaml
  - kubernetes/redis.yaml
  - kubernetes/haproxy.yaml
  - kubernetes/network.yaml

images:
  - name: orrery
    newName: orrery # Where you pushed it.
    newTag: 0.1.0

# A change to one of these renames it, which rolls the pods that use it.
configMapGenerator:
  - name: nodes
    literals:
      - ORRERY_ALLOW_HOST=play.example.com
      - TCP_HOST=tcp.example.com
  - name: haproxy
    files: [haproxy/haproxy.cfg]
  - name: redis
    files: [redis/redis.conf]
