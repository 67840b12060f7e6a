# Who may connect to whom. Redis and the nodes have no TLS, and /metrics takes no token.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: redis
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: redis}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: orrery}
      ports: [{port: 6379}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: nodes
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: orrery}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: haproxy}
      ports: [{port: 7400}, {port: 7401}]
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports: [{port: 7401}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: haproxy
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: haproxy}
  ingress:
    - ports: [{port: 8443}, {port: 7400}, {port: 7410, endPort: 7419}]
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports: [{port: 8404}]
