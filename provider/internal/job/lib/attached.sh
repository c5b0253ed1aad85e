# shellcheck shell=sh
# For a Job that works on a cluster of another stack. It needs the settings NAME and NAMESPACE.

# require_cluster fails unless the pod has found the cluster's Secret.
require_cluster() {
  [ -n "${CLICKHOUSE_PASSWORD:-}" ] ||
    fail "cluster: there is no cluster $NAME in namespace $NAMESPACE. Bring it up first. If it is gone for good, run pulumi destroy --refresh."
}
