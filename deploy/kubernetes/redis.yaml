# One Redis on one volume: all that the cluster stores.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: redis
spec:
  replicas: 1
  serviceName: redis
  selector:
    matchLabels: {app.kubernetes.io/name: redis}
  template:
    metadata:
      labels: {app.kubernetes.io/name: redis}
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: redis
          image: redis:7.0
          command: [redis-server, /etc/redis/redis.conf, --dir, /data, --aclfile, /run/orrery/redis-users.acl]
          ports:
            - {name: redis, containerPort: 6379}
          # Twice the maxmemory in redis.conf, and a margin.
          resources:
            requests: {cpu: "1", memory: 2560Mi}
            limits: {memory: 2560Mi}
          # It answers a ping with an error while it loads, so only readiness may ask for one.
          livenessProbe:
            tcpSocket: {port: redis}
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            exec:
              command: [redis-cli, -e, --no-auth-warning, --user, probe, --pass, none, ping]
            periodSeconds: 2
            timeoutSeconds: 2
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: configuration, mountPath: /etc/redis, readOnly: true}
            - {name: secret, mountPath: /run/orrery, readOnly: true}
      volumes:
        - name: configuration
          configMap: {name: redis}
        - name: secret
          secret:
            secretName: orrery
            defaultMode: 0440
            items:
              - {key: redis-users.acl, path: redis-users.acl}
              - {key: redis-admin-password, path: redis-admin-password}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
---
# Not headless, so that nodes find a restarted Redis at the same address.
apiVersion: v1
kind: Service
metadata:
  name: redis
spec:
  selector: {app.kubernetes.io/name: redis}
  ports:
    - {name: redis, port: 6379}
