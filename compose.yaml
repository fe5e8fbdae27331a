# Remnant on one machine, with a server for each store. docs/deployment.md has the steps.
# The secrets come from .env, which deploy/new-secrets.sh writes. Any other REMNANT_* setting can go there too.
name: remnant

x-logging: &logging
  driver: local  # it rotates, which the default does not

x-remnant: &remnant
  build:
    context: .
    dockerfile: deploy/Dockerfile
    args:
      REMNANT_EMBEDDING_MODEL: ${REMNANT_EMBEDDING_MODEL:-}
      REMNANT_EMBEDDING_URL: ${REMNANT_EMBEDDING_URL:-}
      REMNANT_RERANKER_MODEL: ${REMNANT_RERANKER_MODEL:-}
      REMNANT_JUDGE: ${REMNANT_JUDGE:-}
  env_file:
    - path: .env
      required: false
  environment:
    REMNANT_DATABASE_URL: postgresql://remnant:${POSTGRES_PASSWORD:?run deploy/new-secrets.sh}@postgres:5432/remnant
    REMNANT_REDIS_URL: redis://:${REDIS_PASSWORD:?run deploy/new-secrets.sh}@redis:6379
    REMNANT_QDRANT_URL: http://qdrant:6333
    REMNANT_QDRANT_API_KEY: ${QDRANT_API_KEY:?run deploy/new-secrets.sh}
    REMNANT_NEO4J_URL: bolt://neo4j:7687
    REMNANT_NEO4J_PASSWORD: ${NEO4J_PASSWORD:?run deploy/new-secrets.sh}
    REMNANT_SERVICE_KEY: ${REMNANT_SERVICE_KEY:?run deploy/new-secrets.sh}
    REMNANT_API_URL: http://api:8080
    REMNANT_PORT: "8080"
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: *logging

x-store: &store
  restart: unless-stopped
  logging: *logging

x-checks: &checks
  interval: 5s
  timeout: 5s
  retries: 5
  start_period: 2m

services:
  migrate:
    <<: *remnant
    command: [remnant, migrate]
    depends_on:
      postgres: {condition: service_healthy}

  api:
    <<: *remnant
    command: [remnant, api]
    restart: unless-stopped
    ports: ["${PUBLISH_ON:-127.0.0.1:8080}:8080"]
    healthcheck:
      <<: *checks
      test:
        - CMD
        - python
        - -c
        - from urllib.request import urlopen; urlopen('http://127.0.0.1:8080/health', timeout=4)
    depends_on:
      migrate: {condition: service_completed_successfully}
      redis: {condition: service_healthy}
      qdrant: {condition: service_healthy}
      neo4j: {condition: service_healthy}

  worker:
    <<: *remnant
    command: [remnant, worker]
    restart: unless-stopped
    stop_grace_period: 45s
    depends_on:
      api: {condition: service_healthy}

  postgres:
    <<: *store
    image: postgres:18.6
    command:
      - postgres
      - --max_connections=200
      # Statements and the details of errors can quote memories, and a reused WAL file keeps erased bytes.
      - --log_min_error_statement=panic
      - --log_error_verbosity=terse
      - --wal_recycle=off
    environment:
      POSTGRES_USER: remnant
      POSTGRES_DB: remnant
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run deploy/new-secrets.sh}
    shm_size: 256m
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      <<: *checks
      # Over TCP, because the server that the image starts to make the database listens on its socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --port=5432, --username=remnant]

  redis:
    <<: *store
    image: valkey/valkey:9.0.3
    # It only wakes workers, so it saves nothing.
    command: [valkey-server, --port, "6379", --save, "", --requirepass, "${REDIS_PASSWORD:?run deploy/new-secrets.sh}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run deploy/new-secrets.sh}
    healthcheck:
      <<: *checks
      test: [CMD, valkey-cli, -e, -p, "6379", ping]

  qdrant:
    <<: *store
    image: qdrant/qdrant:v1.20.2
    environment:
      QDRANT__SERVICE__API_KEY: ${QDRANT_API_KEY:?run deploy/new-secrets.sh}
      QDRANT__TELEMETRY_DISABLED: "true"
    volumes: ["qdrant:/qdrant/storage"]
    healthcheck:
      <<: *checks
      test: [CMD, bash, -c, ": >/dev/tcp/127.0.0.1/6333"]  # the image has no HTTP client

  neo4j:
    <<: *store
    image: neo4j:5.26.28
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?run deploy/new-secrets.sh}
      NEO4J_dbms_usage__report_enabled: "false"
    volumes: ["neo4j:/data"]
    healthcheck:
      <<: *checks
      test: [CMD, bash, -c, ": >/dev/tcp/127.0.0.1/7687"]

volumes:
  postgres:
  qdrant:
  neo4j:
