# The way in from outside.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: haproxy
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app.kubernetes.io/name: haproxy}
  template:
    metadata:
      labels: {app.kubernetes.io/name: haproxy}
    spec:
      # The pause below, then the hard-stop-after in haproxy.cfg, and a margin.
      terminationGracePeriodSeconds: 40
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 99
        runAsGroup: 99
        fsGroup: 99
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: haproxy}
      containers:
        - name: haproxy
          image: haproxy:2.6
          env:
            - {name: PROXY_CERTIFICATE, value: /run/orrery/tls.pem}
            - {name: PROXY_HTTPS, value: ":8443"}
            - {name: PROXY_MONITOR, value: ":8404"}
            # Add the pods' range, for our own clients and relays inside the cluster.
            - {name: PROXY_PLAIN_FROM, value: 127.0.0.0/8}
            - {name: PROXY_NODE_0_TCP, value: "node-0:7400"}
            - {name: PROXY_NODE_0_HTTP, value: "node-0:7401"}
            - {name: PROXY_NODE_1_TCP, value: "node-1:7400"}
            - {name: PROXY_NODE_1_HTTP, value: "node-1:7401"}
            - {name: PROXY_NODE_2_TCP, value: "node-2:7400"}
            - {name: PROXY_NODE_2_HTTP, value: "node-2:7401"}
          ports:
            - {name: https, containerPort: 8443}
            - {name: tcp, containerPort: 7400}
            - {name: monitor, containerPort: 8404}
          resources:
            requests: {cpu: "2", memory: 2Gi}
            limits: {memory: 2Gi}
          livenessProbe:
            httpGet: {path: /healthz, port: monitor}
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /healthz, port: monitor}
            periodSeconds: 2
            timeoutSeconds: 2
          lifecycle:
            # It keeps listening until the load balancer has stopped sending to it.
            preStop:
              sleep: {seconds: 15}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: configuration, mountPath: /usr/local/etc/haproxy, readOnly: true}
            - {name: secret, mountPath: /run/orrery, readOnly: true}
      volumes:
        - name: configuration
          configMap: {name: haproxy}
        - name: secret
          secret:
            secretName: orrery
            defaultMode: 0440
            items: [{key: tls.pem, path: tls.pem}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: haproxy
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: haproxy}
---
apiVersion: v1
kind: Service
metadata:
  name: haproxy
spec:
  type: LoadBalancer
  # Keeps clients' addresses, which HAProxy limits and trusts by.
  externalTrafficPolicy: Local
  selector: {app.kubernetes.io/name: haproxy}
  ports:
    - {name: https, port: 443, targetPort: https}
    - {name: tcp, port: 7400}
    - {name: node-0, port: 7410}
    - {name: node-1, port: 7411}
    - {name: node-2, port: 7412}
