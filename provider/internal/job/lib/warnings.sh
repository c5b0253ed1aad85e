# shellcheck shell=sh disable=SC2154
# Hands warnings to the update, through a ConfigMap that it reads. Each is one line. It needs kubernetes.sh, put.sh and the setting WARNINGS.

# update_warnings pending|shown FILE. The first adds the lines of FILE to those that wait for an update to succeed.
# The second puts those and the lines of FILE in place of what the last update showed.
update_warnings() {
  cat "$2"
  configmap=/api/v1/namespaces/$NAMESPACE/configmaps/$WARNINGS
  api "$configmap" "$SQL_NEXT_WARNINGS" --param_kind="$1" --param_file="$2" >configmap.json && [ -s configmap.json ] &&
    put "$configmap" configmap.json && [ "$(api "$configmap" "$SQL_HAS_WARNINGS")" = ok ] ||
    fail "Could not keep the warnings in the ConfigMap $WARNINGS: $(api_failure) If it is gone, run pulumi up --refresh."
}
