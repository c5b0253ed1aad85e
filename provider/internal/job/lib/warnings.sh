# shellcheck shell=sh disable=SC2154
# Hands warnings to the update, through a ConfigMap that it reads. Each is one line. It needs kubernetes.sh and the setting WARNINGS.

# update_warnings pending|shown FILE. The first adds the lines of FILE to those that wait for an update to succeed.
# The second puts those and the lines of FILE in place of what the last update showed.
update_warnings() {
  cat "$2"
  configmap=/api/v1/namespaces/$NAMESPACE/configmaps/$WARNINGS
  api "$configmap" "$SQL_NEXT_WARNINGS" --param_kind="$1" --param_file="$2" >configmap.json && [ -s configmap.json ] &&
    put "$configmap" configmap.json && [ "$(api "$configmap" "$SQL_HAS_WARNINGS")" = ok ] ||
    fail "Could not keep the warnings in the ConfigMap $WARNINGS: $(api_failure) If it is gone, run pulumi up --refresh."
}

# put PATH FILE sends the file. The engine's S3 client is the only one in the image that can send JSON with PUT.
# It cannot read the answer, so the caller must look whether it worked.
put() {
  echo "<clickhouse>$(sed 's|</*clickhouse>||' tls.xml)<s3><api>
    <endpoint>https://kubernetes.default.svc/</endpoint><region>none</region><no_sign_request>true</no_sign_request>
    <header>Authorization: Bearer $(cat "$account/token")</header><header>Content-Type: application/json</header>
  </api></s3></clickhouse>" >put.xml
  clickhouse local --config-file put.xml --s3_retry_attempts 1 --param_url="https://kubernetes.default.svc$1" --param_file="$2" --query "$SQL_PUT" >/dev/null 2>&1 </dev/null || true
}
