# docs/operations.md says what to do about each. A critical one means that players are turned away.
groups:
  - name: orrery-cluster
    rules:
      - alert: OrreryNoNode
        expr: absent(up{job="orrery"} == 1)
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "No node answers"}

      - alert: OrreryNodeDown
        expr: up{job="orrery"} == 0
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} does not answer"}

      - alert: OrreryRedisAway
        expr: orrery_cluster_redis_up == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} cannot reach Redis"}

      - alert: OrreryLeaseLost
        expr: orrery_cluster_leased == 0 and orrery_cluster_redis_up == 1
        for: 1m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} reaches Redis and has no lease"}

      - alert: OrreryRoomsLost
        expr: increase(orrery_cluster_rooms_total{event="lost"}[10m]) > 0
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} lost rooms"}

      - alert: OrreryRoomsTakenOver
        expr: increase(orrery_cluster_rooms_total{event="taken_over"}[10m]) > 0
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} took over a dead node's rooms"}

      - alert: OrreryMovesFailing
        expr: increase(orrery_cluster_failed_moves_total[10m]) > 0
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} failed to move a room"}

      - alert: OrreryDrainStuck
        expr: orrery_cluster_draining == 1 and sum without (state) (orrery_rooms) > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} is draining and still has rooms"}

      - alert: OrreryClusterFull
        expr: sum by (job) (orrery_cluster_spare_cores * (1 - orrery_cluster_draining)) < 0.05
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "The cluster has no time left for new rooms"}

      # The spare time of all the others, against what one node uses.
      - alert: OrreryNoHeadroom
        expr: |
          sum by (job) (orrery_cluster_spare_cores * (1 - orrery_cluster_draining))
            < max by (job) (orrery_cluster_spare_cores * (1 - orrery_cluster_draining)
              + rate(orrery_step_duration_seconds_sum[5m]))
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "The other nodes could not take one node's rooms"}

  - name: orrery-server
    rules:
      - alert: OrreryTicksLate
        expr: histogram_quantile(0.99, rate(orrery_tick_lateness_seconds_bucket[5m])) > 1 / 60
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "On {{ $labels.instance }}, over 1% of ticks begin a frame late"}

      - alert: OrreryRoomsOverloaded
        expr: orrery_rooms{state="overloaded"} > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} has rooms in slow motion"}

      - alert: OrreryRoomsFailing
        expr: increase(orrery_rooms_failed_total[10m]) > 0
        labels: {severity: warning}
        annotations: {summary: "Rooms failed on {{ $labels.instance }}"}

      - alert: OrreryStorageFailing
        expr: orrery_storage_failing == 1
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} cannot store anything"}

      - alert: OrreryStorageSlow
        expr: histogram_quantile(0.99, rate(orrery_storage_commit_seconds_bucket[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "On {{ $labels.instance }}, over 1% of durable writes take 100 ms"}

      - alert: OrreryRoomsStranded
        expr: orrery_stranded_rooms > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} has stored rooms that cannot run"}

      - alert: OrreryNearLimit
        expr: |
          sum without (transport) (orrery_connections) > 0.9 * orrery_max_connections
            or sum without (state) (orrery_rooms) > 0.9 * orrery_max_rooms
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} is near its limit on connections or rooms"}

      - alert: OrreryRelayUnlinked
        expr: orrery_relay_unlinked_rooms > 0
        for: 1m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} has lost its origin"}

  - name: orrery-proxy
    rules:
      - alert: OrreryNoProxy
        expr: absent(up{job="haproxy"} == 1)
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "No HAProxy answers"}

      - alert: OrreryProxyHasNoNode
        expr: haproxy_backend_active_servers{proxy="nodes_http"} == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} finds no node ready"}

      - alert: OrreryProxyNearLimit
        expr: haproxy_process_current_connections > 0.9 * haproxy_process_max_connections
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} is near its limit on connections"}
