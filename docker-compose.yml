# docs/hosting.md explains this file. Settings come from the environment, or from a .env file beside it.
x-common: &common
  build: .
  init: true
  restart: unless-stopped
  ulimits:
    nofile: 16384

x-node: &node
  <<: *common
  profiles: [cluster]
  environment:
    - REZHORDE_DATABASE=postgresql://rezhorde:${POSTGRES_PASSWORD:-}@postgres/rezhorde
    - REZHORDE_TRUSTED_PROXY=${REZHORDE_TRUSTED_PROXY:-172.16.0.0/12}
    - REZHORDE_ADMIN_TOKEN
    - REZHORDE_GAME
    - REZHORDE_CAP
    - REZHORDE_JOIN_CODE
    - REZHORDE_PUBLIC_URL
    - REZHORDE_ALLOW_ORIGIN
    - REZHORDE_JOINS
    - REZHORDE_ROOMS
    - REZHORDE_OFFER
    - REZHORDE_REPLAY_MB
    - REZHORDE_TICKETS_ONLY
    - REZHORDE_REZZERS
    - TZ
  stop_grace_period: 15s
  depends_on:
    postgres:
      condition: service_healthy
  healthcheck:
    test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8080/healthz', timeout=2)"]
    interval: 5s
    start_period: 30s

services:
  # Runs Mosquitto, and reloads it whenever the server refills the login pool in /grants.
  broker:
    <<: *common
    command: [rezhorde, broker, --broker, mosquitto, --host, 0.0.0.0, --mqtt-port, "1883",
              --ws-port, "8081", --grants, /grants]
    ports: ["${BIND:-127.0.0.1}:1883:1883", "${BIND:-127.0.0.1}:8081:8081"]
    volumes: ["grants:/grants"]
    healthcheck:
      test: [CMD, python, -c, "import socket; socket.create_connection(('127.0.0.1', 1883), 2)"]
      interval: 5s

  server:
    <<: *common
    command: [rezhorde, server, --host, 0.0.0.0, --port, "8080", --broker-url, "mqtt://broker:1883",
              --ws-port, "8081", --data, /data, --grants, /grants, --rezzer-token-file, /join/rezzer.token]
    environment: [REZHORDE_GAME, REZHORDE_CAP, REZHORDE_JOIN_CODE, REZHORDE_PUBLIC_URL, REZHORDE_TRUSTED_PROXY,
                  REZHORDE_ALLOW_ORIGIN, REZHORDE_JOINS, REZHORDE_ROOMS, REZHORDE_OFFER, REZHORDE_REPLAY_MB,
                  REZHORDE_TICKETS_ONLY, REZHORDE_ADMIN_TOKEN, TZ]
    ports: ["${BIND:-127.0.0.1}:8080:8080"]
    volumes: ["data:/data", "grants:/grants", "join:/join"]
    depends_on: [broker]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8080/healthz', timeout=2)"]
      interval: 5s
      start_period: 20s

  # Rezzers see their own token and nothing else of the server's.
  rezzer:
    <<: *common
    command: [rezhorde, rezzer, --url, "http://server:8080", --broker-url, "mqtt://broker:1883",
              --rezzer-token-file, /join/rezzer.token]
    volumes: ["join:/join:ro"]
    depends_on: [server]
    deploy:
      replicas: 3
    healthcheck:
      test: [CMD, python, -c, "import psutil; assert any(c.status == 'ESTABLISHED' and c.raddr.port == 1883 for c in psutil.net_connections())"]
      interval: 10s
      start_period: 20s

  load:
    <<: *common
    profiles: [load]
    restart: "no"
    command: [rezhorde, load, spawn, --url, "http://server:8080", --broker-url, "mqtt://broker:1883", --data, /data]
    environment: [REZHORDE_RATE, REZHORDE_DURATION, REZHORDE_WARMUP, REZHORDE_ADMIN_TOKEN]
    volumes: ["data:/data:ro"]
    depends_on:
      server:
        condition: service_healthy
      rezzer:
        condition: service_started

  # `docker compose --profile cluster up proxy` starts this and all below it, and none of the above.
  # Set REZHORDE_ADMIN_TOKEN and POSTGRES_PASSWORD first: neither has a default.
  proxy:
    image: nginx:1.28-alpine
    profiles: [cluster]
    restart: unless-stopped
    ulimits:
      nofile: 16384
    ports: ["${BIND:-127.0.0.1}:8090:8080"]
    volumes: ["./deploy/nginx.conf:/etc/nginx/nginx.conf:ro"]
    depends_on: [node1, node2, node3]

  node1:
    <<: *node
    command: [rezhorde, up, --host, 0.0.0.0, --data, /data, --node-url, "http://node1:8080"]

  node2:
    <<: *node
    command: [rezhorde, up, --host, 0.0.0.0, --data, /data, --node-url, "http://node2:8080"]

  node3:
    <<: *node
    command: [rezhorde, up, --host, 0.0.0.0, --data, /data, --node-url, "http://node3:8080"]

  postgres:
    image: postgres:18
    profiles: [cluster]
    restart: unless-stopped
    environment: [POSTGRES_USER=rezhorde, POSTGRES_PASSWORD]
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      # By TCP, which it does not serve while it makes the database.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, rezhorde]
      interval: 2s
      start_period: 30s

volumes:
  postgres:
  data:
  grants:
  join:
