# Two nodes, Redis, HAProxy and Prometheus on one machine. See docs/operations.md.
name: orrery

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local # It rotates; the default does not.

x-node: &node
  <<: *confined
  image: orrery
  pull_policy: never
  # Read here, the password shows neither on a command line nor in `docker inspect`.
  entrypoint:
    - sh
    - -c
    - ORRERY_REDIS="redis://orrery:$$(cat /run/secrets/redis-password)@redis" exec orrery-server "$$@"
    - orrery-server
  secrets: [token-secret, redis-password]
  ulimits:
    nofile: 65536
  stop_grace_period: 60s
  depends_on:
    redis:
      condition: service_healthy

x-node-environment: &node-environment
  ORRERY_SECRET_FILE: /run/secrets/token-secret
  ORRERY_ALLOW_HOST: ${WEB_HOST:-localhost},node-0,node-1

services:
  node-0:
    <<: *node
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      <<: *node-environment
      ORRERY_NODE: node-0
      ORRERY_ADVERTISE: ${TCP_HOST:-localhost}:7410
      ORRERY_ADVERTISE_URL: /nodes/0/ws
    networks:
      storage:
      nodes:
        ipv4_address: ${SUBNET:-172.29.74}.10

  node-1:
    <<: *node
    environment:
      <<: *node-environment
      ORRERY_NODE: node-1
      ORRERY_ADVERTISE: ${TCP_HOST:-localhost}:7411
      ORRERY_ADVERTISE_URL: /nodes/1/ws
    networks:
      storage:
      nodes:
        ipv4_address: ${SUBNET:-172.29.74}.11

  redis:
    <<: *confined
    image: redis:7.0
    user: redis
    command: [redis-server, /etc/redis.conf, --dir, /data, --aclfile, /run/secrets/redis-users.acl]
    secrets: [redis-users.acl, redis-admin-password]
    volumes:
      - ./redis/redis.conf:/etc/redis.conf:ro
      - redis:/data
    networks: [storage]
    healthcheck:
      test: [CMD, redis-cli, -e, --no-auth-warning, --user, probe, --pass, none, ping]
      interval: 5s
      start_period: 5m

  haproxy:
    <<: *confined
    image: haproxy:2.6
    environment:
      PROXY_CERTIFICATE: /run/secrets/tls.pem
      PROXY_HTTPS: :8443
      PROXY_MONITOR: :8404
      # The gateway, from which this machine's own connections come.
      PROXY_PLAIN_FROM: ${PLAIN_FROM:-${SUBNET:-172.29.74}.1}
      # Fixed addresses, so that a node's route never waits for a name to be looked up again.
      PROXY_NODE_0_TCP: ${SUBNET:-172.29.74}.10:7400
      PROXY_NODE_0_HTTP: ${SUBNET:-172.29.74}.10:7401
      PROXY_NODE_1_TCP: ${SUBNET:-172.29.74}.11:7400
      PROXY_NODE_1_HTTP: ${SUBNET:-172.29.74}.11:7401
    secrets: [tls.pem]
    volumes:
      - ./haproxy/haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro
    ulimits:
      nofile: 65536
    stop_grace_period: 20s
    networks: [nodes]
    ports:
      - ${PUBLISH_ON:-127.0.0.1}:${HTTPS_PORT:-8443}:8443
      - ${PUBLISH_ON:-127.0.0.1}:7400:7400
      - ${PUBLISH_ON:-127.0.0.1}:7410-7411:7410-7411

  prometheus:
    <<: *confined
    image: prom/prometheus:v2.42.0
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    networks: [nodes]
    ports:
      - 127.0.0.1:9090:9090

networks:
  storage:
    internal: true
  nodes:
    ipam:
      config:
        - subnet: ${SUBNET:-172.29.74}.0/24
          gateway: ${SUBNET:-172.29.74}.1
          ip_range: ${SUBNET:-172.29.74}.128/25 # Clear of the nodes' addresses.

volumes:
  redis:
  prometheus:

secrets:
  token-secret:
    file: secrets/token-secret
  redis-password:
    file: secrets/redis-password
  redis-admin-password:
    file: secrets/redis-admin-password
  redis-users.acl:
    file: secrets/redis-users.acl
  tls.pem:
    file: secrets/tls.pem
