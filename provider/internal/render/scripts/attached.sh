# shellcheck shell=sh
[ -n "${CLICKHOUSE_PASSWORD:-}" ] ||
  fail "cluster: there is no cluster $NAME in namespace $NAMESPACE. Bring it up first. If it is gone for good, run pulumi destroy --refresh."
