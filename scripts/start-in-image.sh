#!/bin/sh
# Railway mounts a volume as root's. So the service starts as root there, only to give the user shuck a folder on it.
set -eu
if [ -n "${RAILWAY_VOLUME_MOUNT_PATH-}" ]; then
  export SHUCK_HOME="${SHUCK_HOME:-$RAILWAY_VOLUME_MOUNT_PATH/shuck}"
fi
if [ "$(id -u)" = 0 ] && [ "${RAILWAY_RUN_UID-}" = 0 ]; then
  if [ -n "${SHUCK_HOME-}" ]; then install -d -o shuck -g shuck -m 700 "$SHUCK_HOME"; fi
  export HOME=/home/shuck
  exec setpriv --reuid shuck --regid shuck --init-groups "$@"
fi
exec "$@"
