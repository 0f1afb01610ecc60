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

free_mib() { df -Pk /data | awk 'NR == 2 { print int($4 / 1024) }'; }

# After a write has failed, nats-server stores nothing more until it starts again. So once a disk
# that was full has room, this stops it, and the container's restart policy does the rest.
restart_after_full_disk() {
  was_full=false
  while sleep 1 && kill -0 $$; do
    if [ "$(free_mib)" -lt 16 ]; then
      was_full=true
    elif $was_full && [ "$(free_mib)" -ge 32 ]; then
      kill $$
      return
    fi
  done
}

restart_after_full_disk >/dev/null 2>&1 &
exec nats-server "$@"
