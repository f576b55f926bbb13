# docs/hosting.md explains this file. Settings come from the environment, or from a .env file beside it.
x-common: &common
  build: .
  init: true
  restart: unless-stopped
  ulimits:
    nofile: 16384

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

volumes:
  data:
  grants:
  join:
