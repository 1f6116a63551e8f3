# An arena on one host, with TLS. docs/deploy.md says how to start it.
name: hotel

x-broker: &broker
  HOTEL_BROKER_URL: redis://:${REDIS_PASSWORD:?Set REDIS_PASSWORD in .env}@redis:6379/0

x-service: &service
  restart: unless-stopped
  logging:
    driver: local

x-build: &build
  context: ..
  dockerfile: deploy/Dockerfile
  # Without a value in .env, each has the Dockerfile's default.
  args: [BUILD_IMAGE, BASE_IMAGE]

x-platform: &platform
  <<: *service
  # One image for all, so that `admin` always has the code and the migrations of `web`.
  image: ${COMPOSE_PROJECT_NAME}-platform
  pull_policy: never
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Uploads and reports pass through /tmp, which is a volume so that they take no memory.
  volumes: ["data:/data", "/tmp"]
  networks: [front, back, work]
  # Any setting but those below.
  env_file:
    - {path: arena.env, required: false}
  environment:
    <<: *broker
    HOTEL_URL: https://${HOTEL_DOMAIN:?Set HOTEL_DOMAIN in .env}
    HOTEL_ALLOWED_HOSTS: web
    HOTEL_TRUSTED_PROXIES: "1"
    HOTEL_DATABASE_URL: postgres://hotel:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@postgres/hotel
    HOTEL_SECRET_KEY: ${HOTEL_SECRET_KEY:?Set HOTEL_SECRET_KEY in .env}
    HOTEL_METRICS_TOKEN: ${HOTEL_METRICS_TOKEN:?Set HOTEL_METRICS_TOKEN in .env}
  depends_on:
    postgres: {condition: service_healthy}

services:
  caddy:
    <<: *service
    image: caddy:2
    ports: ["80:80", "443:443"]
    environment:
      HOTEL_DOMAIN: ${HOTEL_DOMAIN:?Set HOTEL_DOMAIN in .env}
      HOTEL_UPSTREAM: web:8000
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]
    networks: [front]

  web:
    <<: *platform
    build: {<<: *build, target: platform}
    command: [web, --host, 0.0.0.0, --processes, "4"]

  scheduler:
    <<: *platform
    command: [scheduler]

  # docker compose run --rm admin COMMAND
  admin:
    <<: *platform
    build: {<<: *build, target: platform}
    profiles: [admin]
    restart: "no"
    entrypoint: [hotel, admin]
    command: [help]

  worker:
    <<: *service
    build: {<<: *build, target: worker}
    scale: ${WORKERS:-1}
    command: [worker, --slots, "1"]
    init: true
    cap_drop: [ALL]
    # What bubblewrap needs to make its own, stricter sandboxes: see docs/sandbox.md.
    security_opt:
      - no-new-privileges:true
      - seccomp=seccomp.json
      - apparmor=hotel-worker
      - systempaths=unconfined
    # A container gives bots no cgroups of their own, so these are the hard limits.
    # A build may run while a match's bots are paused.
    mem_limit: 5g
    pids_limit: 2048
    stop_grace_period: 30s
    networks: [work]
    environment:
      <<: *broker
      HOTEL_URL: http://web:8000
      # Empty until the arena is set up, and then the worker refuses to start.
      HOTEL_WORKER_TOKEN: ${HOTEL_WORKER_TOKEN:-}

  postgres:
    <<: *service
    image: postgres:15
    environment:
      POSTGRES_USER: hotel
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, hotel]
      interval: 5s
      retries: 24
    volumes: ["database:/var/lib/postgresql/data"]
    networks: [back]

  redis:
    <<: *service
    image: redis:7
    command:
      - redis-server
      - --save
      - ""
      - --maxmemory-policy
      - noeviction
      - --requirepass
      - ${REDIS_PASSWORD:?Set REDIS_PASSWORD in .env}
    networks: [work]

networks:
  front:
  back: {internal: true}
  work: {internal: true}

volumes:
  certificates:
  data:
  database:
