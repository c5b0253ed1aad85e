#!/bin/sh
# Like the official image's, it runs its arguments or else the server, and would write to users.d unless told not to.
[ $# -eq 0 ] || exec "$@"
[ "${CLICKHOUSE_SKIP_USER_SETUP:-}" = 1 ] || touch /etc/clickhouse-server/users.d/default-user.xml || exit
CLICKHOUSE_WATCHDOG_ENABLE=0 exec clickhouse-server --config-file "${CLICKHOUSE_CONFIG:-/etc/clickhouse-server/config.xml}"
