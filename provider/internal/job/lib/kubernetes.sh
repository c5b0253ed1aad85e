# shellcheck shell=sh
# Reads Kubernetes with the engine, as the image has no other HTTPS client or JSON parser to rely on. It needs the setting NAMESPACE.
account=/var/run/secrets/kubernetes.io/serviceaccount
cat >tls.xml <<XML
<clickhouse><openSSL><client>
  <caConfig>$account/ca.crt</caConfig>
  <loadDefaultCAFile>false</loadDefaultCAFile>
  <extendedVerification>true</extendedVerification>
  <invalidCertificateHandler><name>RejectCertificateHandler</name></invalidCertificateHandler>
</client></openSSL></clickhouse>
XML

# api PATH SQL [ARGUMENT...] runs SQL over the table `reply`, whose column `body` is the answer to GET PATH.
api() {
  # ClickHouse takes `name=value/` anywhere in a URL for a Hive partition, so a slash after the question mark is escaped.
  api_path=$(printf %s "$1" | sed -e ':again' -e 's|\(?.*\)/|\1%2F|' -e 't again') api_sql=$2
  shift 2
  clickhouse local --config-file tls.xml --format TabSeparatedRaw --http_max_tries 1 --http_receive_timeout 20 "$@" \
    --param_url="https://kubernetes.default.svc$api_path" --param_login="Bearer $(cat "$account/token")" --query "
    WITH reply AS (SELECT body FROM url({url:String}, 'RawBLOB', 'body String', headers('Authorization' = {login:String}))),
      items AS (SELECT arrayJoin(JSONExtractArrayRaw(body, 'items')) AS item FROM reply)
    SELECT * FROM ($api_sql)" 2>api.errors </dev/null
}

# items KIND?SELECTOR SQL [ARGUMENT...] runs SQL over the table `items`, whose column `item` is one object of the namespace.
items() {
  items_path=/api/v1/namespaces/$NAMESPACE/$1
  shift
  api "$items_path" "$@"
}

# api_failure says why the last call failed, without the token.
api_failure() {
  sed 's/Bearer [A-Za-z0-9._-]*/Bearer/g' api.errors | reason | grep . || echo 'its answer is empty.'
}
