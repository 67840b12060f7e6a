# The nodes. They keep nothing on disk, and are a StatefulSet for its numbered names.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: node
spec:
  # Each also needs a Service below, and a port and two variables in haproxy.yaml.
  replicas: 3
  serviceName: nodes
  # An update still takes one at a time. This way a node that is down does not hold up the others.
  podManagementPolicy: Parallel
  minReadySeconds: 10
  selector:
    matchLabels: {app.kubernetes.io/name: orrery}
  template:
    metadata:
      labels: {app.kubernetes.io/name: orrery}
    spec:
      # SIGTERM starts the drain, and this is the time that it has.
      terminationGracePeriodSeconds: 60
      # A Service named `orrery` would set ORRERY_PORT.
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: orrery}
      initContainers:
        # A node gets rooms as soon as it joins. This lets its Service learn the pod's address first.
        - name: await-route
          image: orrery
          command: [sleep, "5"]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      containers:
        - name: orrery
          image: orrery
          envFrom:
            - configMapRef: {name: nodes}
          env:
            - name: INDEX
              valueFrom:
                fieldRef: {fieldPath: "metadata.labels['apps.kubernetes.io/pod-index']"}
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: orrery, key: redis-password}
            - {name: ORRERY_REDIS, value: "redis://orrery:$(REDIS_PASSWORD)@redis"}
            - {name: ORRERY_NODE, value: node-$(INDEX)}
            # Right for nodes 0 to 9.
            - {name: ORRERY_ADVERTISE, value: "$(TCP_HOST):741$(INDEX)"}
            - {name: ORRERY_ADVERTISE_URL, value: /nodes/$(INDEX)/ws}
            - {name: ORRERY_SECRET_FILE, value: /run/orrery/token-secret}
            # It would otherwise count the whole machine's cores as its own. I/O takes one more.
            - {name: ORRERY_THREADS, value: "3"}
          ports:
            - {name: tcp, containerPort: 7400}
            - {name: http, containerPort: 7401}
          # No limit on CPU: a throttled tick is a late one.
          resources:
            requests: {cpu: "4", memory: 4Gi}
            limits: {memory: 4Gi}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: secret, mountPath: /run/orrery, readOnly: true}
      volumes:
        - name: secret
          secret:
            secretName: orrery
            defaultMode: 0440
            items: [{key: token-secret, path: token-secret}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: node
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: orrery}
---
# Every node's address, for Prometheus.
apiVersion: v1
kind: Service
metadata:
  name: nodes
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: orrery}
  ports:
    - {name: http, port: 7401}
---
# A Service for each node. Its address outlasts the pod, whose own name would be stale in caches
# after a restart, and it leads to the pod while that starts and while it drains.
apiVersion: v1
kind: Service
metadata:
  name: node-0
spec:
  publishNotReadyAddresses: true
  selector: {statefulset.kubernetes.io/pod-name: node-0}
  ports:
    - {name: tcp, port: 7400}
    - {name: http, port: 7401}
---
apiVersion: v1
kind: Service
metadata:
  name: node-1
spec:
  publishNotReadyAddresses: true
  selector: {statefulset.kubernetes.io/pod-name: node-1}
  ports:
    - {name: tcp, port: 7400}
    - {name: http, port: 7401}
---
apiVersion: v1
kind: Service
metadata:
  name: node-2
spec:
  publishNotReadyAddresses: true
  selector: {statefulset.kubernetes.io/pod-name: node-2}
  ports:
    - {name: tcp, port: 7400}
    - {name: http, port: 7401}
