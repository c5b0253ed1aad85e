# shellcheck shell=sh disable=SC2034
# Talks to a server as the Jobs' user.

# The certificate must come from the cluster's CA. It need not name each host.
printf '%s\n' "${CA:-}" >ca.crt
echo "<config><openSSL><client>
  <caConfig>$PWD/ca.crt</caConfig><loadDefaultCAFile>false</loadDefaultCAFile><extendedVerification>false</extendedVerification>
  <invalidCertificateHandler><name>RejectCertificateHandler</name></invalidCertificateHandler>
</client></openSSL></config>" >client.xml

# client HOST ARGUMENT... leaves a failure in the file `errors`.
client() {
  [ "$SECURE" = false ] || set -- "$@" --secure --config-file client.xml
  clickhouse-client --connect_timeout 5 --format TabSeparatedRaw --host "$@" 2>errors
}

try_sql() { client "$HOST" --query "$1" </dev/null; }

# sql WHAT STATEMENT leaves the result in $answer.
sql() { answer=$(try_sql "$2") || fail "Could not $1: $(reason <errors)"; }
