# shellcheck shell=sh disable=SC2154
# Writes to Kubernetes. It needs kubernetes.sh.

# put PATH FILE sends the file. The engine's S3 client is the only one in the image that can send JSON with PUT.
# It cannot read the answer, so the caller must look whether it worked.
put() {
  echo "<clickhouse>$(sed 's|</*clickhouse>||' tls.xml)<s3><api>
    <endpoint>https://kubernetes.default.svc/</endpoint><region>none</region><no_sign_request>true</no_sign_request>
    <header>Authorization: Bearer $(cat "$account/token")</header><header>Content-Type: application/json</header>
  </api></s3></clickhouse>" >put.xml
  clickhouse local --config-file put.xml --s3_retry_attempts 1 --param_url="https://kubernetes.default.svc$1" --param_file="$2" --query "$SQL_PUT" >/dev/null 2>&1 </dev/null || true
}
