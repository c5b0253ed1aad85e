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

# try_sql STATEMENT [ARGUMENT...] asks $HOST.
try_sql() { client "$HOST" --query "$@" </dev/null; }

# sql WHAT STATEMENT [ARGUMENT...] leaves the result in $answer.
sql() {
  what=$1
  shift
  if_stopped "Could not $what in time. Check that the servers answer, or raise timeout."
  answer=$(try_sql "$@") || fail "Could not $what: $(reason <errors)"
}
