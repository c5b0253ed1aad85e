# shellcheck shell=sh disable=SC2154
# Hands warnings to the update, through a ConfigMap that it reads. Each is one line. It needs kubernetes.sh, put.sh and the setting WARNINGS.

# add_warnings FILE adds its lines to those that wait for an update to succeed.
add_warnings() {
  cat "$1"
  configmap=/api/v1/namespaces/$NAMESPACE/configmaps/$WARNINGS
  api "$configmap" "$SQL_NEXT_WARNINGS" --param_file="$1" >configmap.json && [ -s configmap.json ] &&
    put "$configmap" configmap.json && [ "$(api "$configmap" "$SQL_HAS_WARNINGS")" = ok ] ||
    fail "Could not keep the warnings in the ConfigMap $WARNINGS: $(api_failure) If it is gone, run pulumi up --refresh."
}
