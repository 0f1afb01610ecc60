#!/bin/sh
# Starts nats-server with the arguments given, once its passwords are fit for the configuration.
set -eu

# nats-server would take an empty password as none. It also parses a variable as configuration,
# so that a password such as 5e7b… is a broken number unless it has quotes.
quoted() {
  case $2 in
  *[!A-Za-z0-9._~-]*) ;;
  ????????????????*) echo "'$2'" && return ;;
  esac
  echo "$1 must be 16 or more letters, digits or ._~- characters. deploy/secrets makes one" >&2
  return 1
}

MAGI_PASSWORD=$(quoted NATS_PASSWORD "${NATS_PASSWORD-}")
PUBLIC_PASSWORD=$(quoted NATS_PUBLIC_PASSWORD "${NATS_PUBLIC_PASSWORD-}")
export MAGI_PASSWORD PUBLIC_PASSWORD

if [ -n "${NATS_PEERS-}" ]; then
  ROUTE_PASSWORD=$(quoted NATS_CLUSTER_PASSWORD "${NATS_CLUSTER_PASSWORD-}")
  ROUTES="[$(for peer in $NATS_PEERS; do echo "'nats://route:$NATS_CLUSTER_PASSWORD@$peer'"; done)]"
  export ROUTE_PASSWORD ROUTES
fi

exec nats-server "$@"
