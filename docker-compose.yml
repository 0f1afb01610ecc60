# See docs/operate/deployment.md. Every service gets the whole of .env, less the secrets that are blanked
# for it here. A variable with no value here may also be exported in the shell.
name: magi

x-settings: &settings
  MAGI_NATS_URL: nats://nats:4222
  MAGI_NATS_USER: magi
  MAGI_NATS_PASSWORD: &nats-password ${NATS_PASSWORD:?add the secrets with deploy/secrets >> .env}
  MAGI_ACK_WAIT_S:
  MAGI_ARCHIVE_AFTER_DAYS:
  MAGI_ARCHIVE_S3_ENDPOINT:
  MAGI_ARCHIVE_S3_KEY_ID:
  MAGI_ARCHIVE_S3_REGION:
  MAGI_ARCHIVE_S3_SECRET:
  MAGI_ARCHIVE_URL:
  MAGI_DRAIN_S:
  MAGI_LOG_LEVEL:
  MAGI_LOG_QUESTIONS:
  MAGI_MAX_QUEUE:
  MAGI_MAX_STORE_BYTES:
  MAGI_PUBLIC_URL: ${MAGI_PUBLIC_URL:-http://127.0.0.1:8000}
  OTEL_EXPORTER_OTLP_ENDPOINT:
  OTEL_EXPORTER_OTLP_HEADERS:
  # The ports, the probes and the keys rest on these, whatever .env says for `magi up`.
  MAGI_HOST: 0.0.0.0
  MAGI_PORT: 8000
  MAGI_PROBE_PORT: 8000
  MAGI_ALLOW_ANONYMOUS: ""
  MAGI_DATA_DIR: ""
  MAGI_API_KEY: ""
  MAGI_BOOTSTRAP_KEY: ""
  MAGI_MAIL_URL: ""
  MAGI_NOTIFY_CHANNELS: ""
  MAGI_OIDC_CLIENT_SECRET: ""
  MAGI_SLACK_SIGNING_SECRET: ""
  MAGI_SLACK_TOKEN: ""
  MAGI_WEBHOOK_SECRET: ""
  MAGI_WEBHOOK_URLS: ""
  NATS_PUBLIC_PASSWORD: ""
  POSTGRES_PASSWORD: ""
  GRAFANA_PASSWORD: ""

x-no-models: &no-models
  ANTHROPIC_API_KEY: ""
  ANTHROPIC_AUTH_TOKEN: ""
  ANTHROPIC_VERTEX_ACCESS_TOKEN: ""
  AWS_BEARER_TOKEN_BEDROCK: ""
  AWS_SECRET_ACCESS_KEY: ""
  AWS_SESSION_TOKEN: ""
  HF_TOKEN: ""
  OLLAMA_API_KEY: ""
  OPENAI_API_KEY: ""

x-models: &models
  MAGI_MODEL:
  MAGI_MODEL_OPTIONS:
  ANTHROPIC_API_KEY:
  ANTHROPIC_AUTH_TOKEN:
  ANTHROPIC_BASE_URL:
  ANTHROPIC_BEDROCK_BASE_URL:
  AWS_ACCESS_KEY_ID:
  AWS_BEARER_TOKEN_BEDROCK:
  AWS_REGION:
  AWS_SECRET_ACCESS_KEY:
  AWS_SESSION_TOKEN:
  HF_ENDPOINT:
  HF_TOKEN:
  OLLAMA_API_KEY:
  OLLAMA_HOST:
  OPENAI_API_KEY:
  OPENAI_BASE_URL:

x-container: &container
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local}

x-service: &service
  <<: *container
  build: .
  env_file: [{path: .env, required: false}]
  environment: *settings
  depends_on:
    nats: {condition: service_healthy}
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  # Longer than MAGI_DRAIN_S.
  stop_grace_period: 40s
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - from urllib.request import *; build_opener(ProxyHandler({})).open("http://127.0.0.1:8000/readyz")
    interval: 10s
    timeout: 5s
    start_period: 60s

x-persona: &persona
  <<: *service
  volumes:
    - ./deploy/agents:/etc/magi/agents:ro
    - models:/var/lib/magi
  environment:
    <<: [*settings, *models]
    MAGI_AGENTS: /etc/magi/agents
    MAGI_BACKOFF_S:
    MAGI_CONCURRENCY:
    MAGI_HISTORY_CHARS:
    MAGI_HISTORY_MESSAGES:
    MAGI_MODELS:
    MAGI_MODEL_TRIES:
    MAGI_SILENCE_S:
    MAGI_TASK_CONCURRENCY:

services:
  gatekeeper:
    <<: *service
    command: serve gatekeeper
    volumes:
      - ./deploy/councils:/etc/magi/councils:ro
      - models:/var/lib/magi
    environment:
      <<: [*settings, *models]
      MAGI_COUNCILS: /etc/magi/councils
      MAGI_DAILY_USD:
      MAGI_ROUTING_CONFIDENCE:
      MAGI_ROUTING_MODEL:

  melchior:
    <<: *persona
    command: serve persona --agent melchior

  balthasar:
    <<: *persona
    command: serve persona --agent balthasar

  casper:
    <<: *persona
    command: serve persona --agent casper

  agents:
    <<: *persona
    command: serve persona --agent others

  judge:
    <<: *service
    command: serve judge
    environment:
      <<: [*settings, *no-models]
      MAGI_AUDIT_RATE:
      MAGI_MAIL_URL:
      MAGI_NOTIFY_CHANNELS:
      MAGI_RETENTION_DAYS:
      MAGI_SLACK_API_URL:
      MAGI_SLACK_TOKEN:
      MAGI_WEBHOOK_EVENTS:
      MAGI_WEBHOOK_SECRET:
      MAGI_WEBHOOK_URLS:

  gateway:
    <<: *service
    command: serve gateway
    ports: ["${GATEWAY_ADDRESS:-127.0.0.1:8000}:8000"]
    environment:
      <<: [*settings, *no-models]
      MAGI_BOOTSTRAP_KEY: ${MAGI_BOOTSTRAP_KEY:?add the secrets with deploy/secrets >> .env}
      MAGI_ALLOWED_HOSTS: gateway,${MAGI_ALLOWED_HOSTS:-}
      MAGI_ALLOWED_ORIGINS:
      MAGI_DAILY_USD:
      MAGI_GROUP_SCOPES:
      MAGI_MAX_BACKLOG_BYTES:
      MAGI_MAX_JOB_FILE_BYTES:
      MAGI_MAX_STREAMS:
      MAGI_OIDC_CLIENT_ID:
      MAGI_OIDC_CLIENT_SECRET:
      MAGI_OIDC_EXTRA_SCOPES:
      MAGI_OIDC_GROUPS_CLAIM:
      MAGI_OIDC_ISSUER:
      MAGI_RATE_PER_MINUTE:
      MAGI_RETENTION_DAYS:
      MAGI_SESSION_HOURS:
      MAGI_SLACK_SIGNING_SECRET:
      MAGI_SLACK_USERS:

  recorder:
    <<: *service
    command: serve recorder
    volumes:
      - models:/var/lib/magi
    environment:
      <<: [*settings, *no-models]
      MAGI_EMBEDDING_MODEL:
      MAGI_DATABASE_URL: postgresql://magi@postgres:5432/magi
      # Outside the URL, it needs no escaping.
      PGPASSWORD: &postgres-password ${POSTGRES_PASSWORD:?add the secrets with deploy/secrets >> .env}
    depends_on:
      nats: {condition: service_healthy}
      postgres: {condition: service_healthy}

  nats:
    <<: *container
    image: nats:2.15.1-alpine
    entrypoint: [sh, /etc/nats/start.sh]
    command: --config /etc/nats/server.conf
    environment:
      NATS_PASSWORD: *nats-password
      NATS_PUBLIC_PASSWORD: ${NATS_PUBLIC_PASSWORD:?add the secrets with deploy/secrets >> .env}
    ports: ["${NATS_ADDRESS:-127.0.0.1:4222}:4222"]
    volumes:
      - ./deploy/nats:/etc/nats:ro
      - nats:/data
    healthcheck:
      test: [CMD, wget, -q, -Y, "off", -O, /dev/null, "http://127.0.0.1:8222/healthz"]
      interval: 5s
      start_period: 5m

  postgres:
    <<: *container
    image: postgres:17-alpine
    environment:
      POSTGRES_USER: magi
      POSTGRES_DB: magi
      POSTGRES_PASSWORD: *postgres-password
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP: while the database is first made, a temporary server answers on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=magi]
      interval: 5s
      start_period: 60s

  prometheus:
    <<: *container
    profiles: [monitoring]
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    healthcheck:
      test: [CMD, promtool, check, ready]
      interval: 10s

  grafana:
    <<: *container
    profiles: [monitoring]
    image: grafana/grafana:12.1.1
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?add the secrets with deploy/secrets >> .env}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/provisioning/dashboards/magi.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./deploy/grafana:/etc/grafana/provisioning:ro
      - grafana:/var/lib/grafana
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]
      interval: 10s
      start_period: 60s

volumes:
  nats:
  postgres:
  models:
  prometheus:
  grafana:
