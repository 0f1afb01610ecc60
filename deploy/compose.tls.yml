# NATS over TLS, with ca.crt, tls.crt and tls.key from the folder NATS_TLS_DIR:
#   docker compose -f docker-compose.yml -f deploy/compose.tls.yml up -d
x-client: &client
  environment:
    MAGI_NATS_URL: tls://nats:4222
    MAGI_NATS_CA: /etc/tls/ca.crt
  volumes: ["${NATS_TLS_DIR:?name the folder with ca.crt, tls.crt and tls.key}/ca.crt:/etc/tls/ca.crt:ro"]

services:
  gatekeeper: *client
  melchior: *client
  balthasar: *client
  casper: *client
  agents: *client
  judge: *client
  gateway: *client
  recorder: *client
  nats:
    command: --config /etc/nats/server-tls.conf
    volumes: ["${NATS_TLS_DIR}:/etc/tls:ro"]
