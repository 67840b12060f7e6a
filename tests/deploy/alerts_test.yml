# For `promtool test rules`. Samples are a minute apart.
rule_files: [../../deploy/prometheus/alerts.yml]

tests:
  - name: a restart is no alarm, one node down is a warning, and both are an outage
    interval: 1m
    input_series:
      - {series: 'up{job="orrery",instance="a"}', values: 1 0 1 0x10}
      - {series: 'up{job="orrery",instance="b"}', values: 1x7 0x5}
    alert_rule_test:
      - {eval_time: 2m, alertname: OrreryNodeDown, exp_alerts: []}
      - eval_time: 6m
        alertname: OrreryNodeDown
        exp_alerts:
          - exp_labels: {severity: warning, job: orrery, instance: a}
            exp_annotations: {summary: "a does not answer"}
      - {eval_time: 6m, alertname: OrreryNoNode, exp_alerts: []}
      - eval_time: 9m
        alertname: OrreryNoNode
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No node answers"}

  - name: a lease that is lost with Redis is put down to Redis
    interval: 1m
    input_series:
      - {series: 'orrery_cluster_redis_up{instance="a"}', values: 1 0x5}
      - {series: 'orrery_cluster_leased{instance="a"}', values: 1 0x5}
      - {series: 'orrery_cluster_redis_up{instance="b"}', values: 1x6}
      - {series: 'orrery_cluster_leased{instance="b"}', values: 1 0x5}
    alert_rule_test:
      - {eval_time: 1m, alertname: OrreryRedisAway, exp_alerts: []}
      - eval_time: 2m
        alertname: OrreryRedisAway
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations: {summary: "a cannot reach Redis"}
      - eval_time: 2m
        alertname: OrreryLeaseLost
        exp_alerts:
          - exp_labels: {severity: warning, instance: b}
            exp_annotations: {summary: "b reaches Redis and has no lease"}

  - name: rooms that move are no alarm, unlike those that are lost, taken over or stuck
    interval: 1m
    input_series:
      - {series: 'orrery_cluster_rooms_total{event="moved_out",instance="a"}', values: 0+9x20}
      - {series: 'orrery_cluster_rooms_total{event="lost",instance="a"}', values: 0 0 0 1x20}
      - {series: 'orrery_cluster_rooms_total{event="taken_over",instance="b"}', values: 0 0 0 1x20}
      - {series: 'orrery_cluster_failed_moves_total{instance="a"}', values: 0 0 0 1x20}
    alert_rule_test:
      - {eval_time: 2m, alertname: OrreryRoomsLost, exp_alerts: []}
      - {eval_time: 2m, alertname: OrreryMovesFailing, exp_alerts: []}
      - eval_time: 4m
        alertname: OrreryRoomsLost
        exp_alerts:
          - exp_labels: {severity: warning, event: lost, instance: a}
            exp_annotations: {summary: "a lost rooms"}
      - eval_time: 4m
        alertname: OrreryRoomsTakenOver
        exp_alerts:
          - exp_labels: {severity: warning, event: taken_over, instance: b}
            exp_annotations: {summary: "b took over a dead node's rooms"}
      - eval_time: 4m
        alertname: OrreryMovesFailing
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "a failed to move a room"}
      - {eval_time: 15m, alertname: OrreryRoomsLost, exp_alerts: []}

  - name: a drained node may stay, if it is empty
    interval: 1m
    input_series:
      - {series: 'orrery_cluster_draining{instance="a"}', values: 1x9}
      - {series: 'orrery_cluster_draining{instance="b"}', values: 1x9}
      - {series: 'orrery_rooms{state="parked",instance="a"}', values: 1x9}
      - {series: 'orrery_rooms{state="parked",instance="b"}', values: 5 0x8}
    alert_rule_test:
      - eval_time: 6m
        alertname: OrreryDrainStuck
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "a is draining and still has rooms"}

  - name: two nodes that use 1 core each have headroom while each has 1 to spare
    interval: 1m
    input_series:
      - {series: 'orrery_step_duration_seconds_sum{job="orrery",instance="a"}', values: 0+60x60}
      - {series: 'orrery_step_duration_seconds_sum{job="orrery",instance="b"}', values: 0+60x60}
      - {series: 'orrery_cluster_spare_cores{job="orrery",instance="a"}', values: 1.1x20 0.9x20 0x20}
      - {series: 'orrery_cluster_spare_cores{job="orrery",instance="b"}', values: 1.1x41 0x20}
      - {series: 'orrery_cluster_draining{job="orrery",instance="a"}', values: 0x60}
      - {series: 'orrery_cluster_draining{job="orrery",instance="b"}', values: 0x60}
      # A drained node's time is of no use.
      - {series: 'orrery_cluster_draining{job="orrery",instance="c"}', values: 1x60}
      - {series: 'orrery_cluster_spare_cores{job="orrery",instance="c"}', values: 2x60}
    alert_rule_test:
      - {eval_time: 20m, alertname: OrreryNoHeadroom, exp_alerts: []}
      - eval_time: 40m
        alertname: OrreryNoHeadroom
        exp_alerts:
          - exp_labels: {severity: warning, job: orrery}
            exp_annotations: {summary: "The other nodes could not take one node's rooms"}
      - {eval_time: 40m, alertname: OrreryClusterFull, exp_alerts: []}
      - eval_time: 45m
        alertname: OrreryClusterFull
        exp_alerts:
          - exp_labels: {severity: critical, job: orrery}
            exp_annotations: {summary: "The cluster has no time left for new rooms"}

  - name: 2% of ticks or writes may not be slow, and 0.5% may
    interval: 1m
    input_series:
      - {series: 'orrery_tick_lateness_seconds_bucket{le="0.01",instance="a"}', values: 0+980x30}
      - {series: 'orrery_tick_lateness_seconds_bucket{le="0.05",instance="a"}', values: 0+1000x30}
      - {series: 'orrery_tick_lateness_seconds_bucket{le="+Inf",instance="a"}', values: 0+1000x30}
      - {series: 'orrery_tick_lateness_seconds_bucket{le="0.01",instance="b"}', values: 0+995x30}
      - {series: 'orrery_tick_lateness_seconds_bucket{le="0.05",instance="b"}', values: 0+1000x30}
      - {series: 'orrery_tick_lateness_seconds_bucket{le="+Inf",instance="b"}', values: 0+1000x30}
      - {series: 'orrery_storage_commit_seconds_bucket{le="0.05",instance="a"}', values: 0+980x30}
      - {series: 'orrery_storage_commit_seconds_bucket{le="0.25",instance="a"}', values: 0+1000x30}
      - {series: 'orrery_storage_commit_seconds_bucket{le="+Inf",instance="a"}', values: 0+1000x30}
      - {series: 'orrery_storage_commit_seconds_bucket{le="0.05",instance="b"}', values: 0+995x30}
      - {series: 'orrery_storage_commit_seconds_bucket{le="0.25",instance="b"}', values: 0+1000x30}
      - {series: 'orrery_storage_commit_seconds_bucket{le="+Inf",instance="b"}', values: 0+1000x30}
    alert_rule_test:
      - eval_time: 20m
        alertname: OrreryTicksLate
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "On a, over 1% of ticks begin a frame late"}
      - eval_time: 20m
        alertname: OrreryStorageSlow
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "On a, over 1% of durable writes take 100 ms"}

  - name: a server's troubles are told once they last
    interval: 1m
    input_series:
      - {series: 'orrery_rooms{state="overloaded",instance="a"}', values: 0 1x9}
      - {series: 'orrery_rooms{state="running",instance="b"}', values: 9x9}
      - {series: 'orrery_rooms_failed_total{instance="a"}', values: 3 3 4x9}
      - {series: 'orrery_storage_failing{instance="a"}', values: 0 1x9}
      - {series: 'orrery_stranded_rooms{instance="a"}', values: 0 1x9}
      - {series: 'orrery_relay_unlinked_rooms{instance="a"}', values: 0 1x9}
    alert_rule_test:
      - {eval_time: 1m, alertname: OrreryRoomsOverloaded, exp_alerts: []}
      - {eval_time: 1m, alertname: OrreryRoomsFailing, exp_alerts: []}
      - {eval_time: 1m, alertname: OrreryStorageFailing, exp_alerts: []}
      - {eval_time: 1m, alertname: OrreryRoomsStranded, exp_alerts: []}
      - {eval_time: 1m, alertname: OrreryRelayUnlinked, exp_alerts: []}
      - eval_time: 7m
        alertname: OrreryRoomsOverloaded
        exp_alerts:
          - exp_labels: {severity: warning, state: overloaded, instance: a}
            exp_annotations: {summary: "a has rooms in slow motion"}
      - eval_time: 7m
        alertname: OrreryRoomsFailing
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "Rooms failed on a"}
      - eval_time: 7m
        alertname: OrreryStorageFailing
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations: {summary: "a cannot store anything"}
      - eval_time: 7m
        alertname: OrreryRoomsStranded
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "a has stored rooms that cannot run"}
      - eval_time: 7m
        alertname: OrreryRelayUnlinked
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "a has lost its origin"}

  - name: connections count together towards their limit, as do rooms
    interval: 1m
    input_series:
      - {series: 'orrery_max_connections{instance="a"}', values: 100x20}
      - {series: 'orrery_connections{transport="tcp",instance="a"}', values: 50x20}
      - {series: 'orrery_connections{transport="websocket",instance="a"}', values: 40x9 41x10}
      - {series: 'orrery_max_rooms{instance="b"}', values: 100x20}
      - {series: 'orrery_rooms{state="running",instance="b"}', values: 50x20}
      - {series: 'orrery_rooms{state="parked",instance="b"}', values: 40x9 41x10}
    alert_rule_test:
      - {eval_time: 9m, alertname: OrreryNearLimit, exp_alerts: []}
      - eval_time: 16m
        alertname: OrreryNearLimit
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "a is near its limit on connections or rooms"}
          - exp_labels: {severity: warning, instance: b}
            exp_annotations: {summary: "b is near its limit on connections or rooms"}

  - name: the proxy has no node, then no room, and then is gone
    interval: 1m
    input_series:
      - {series: 'up{job="haproxy",instance="a"}', values: 1x12 0x5}
      - {series: 'haproxy_backend_active_servers{proxy="nodes_http",instance="a"}', values: 2 1 1 0x9}
      - {series: 'haproxy_process_max_connections{instance="a"}', values: 100x12}
      - {series: 'haproxy_process_current_connections{instance="a"}', values: 90x5 91x7}
    alert_rule_test:
      - {eval_time: 2m, alertname: OrreryProxyHasNoNode, exp_alerts: []}
      - eval_time: 5m
        alertname: OrreryProxyHasNoNode
        exp_alerts:
          - exp_labels: {severity: critical, proxy: nodes_http, instance: a}
            exp_annotations: {summary: "a finds no node ready"}
      - {eval_time: 5m, alertname: OrreryProxyNearLimit, exp_alerts: []}
      - eval_time: 12m
        alertname: OrreryProxyNearLimit
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "a is near its limit on connections"}
      - {eval_time: 12m, alertname: OrreryNoProxy, exp_alerts: []}
      - eval_time: 15m
        alertname: OrreryNoProxy
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No HAProxy answers"}
