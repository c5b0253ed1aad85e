# shellcheck shell=sh disable=SC2034,SC2154
# Checks the Secret of tls.secretName, which is mounted as it is on a server.
tls=/etc/clickhouse-tls
CA=$(cat "$tls/ca.crt" 2>/dev/null || true) CHAIN=$(cat "$tls/tls.crt" 2>/dev/null || true)

check_certificate() {
  for key in tls.crt tls.key; do
    grep -qs -- '-----BEGIN ' "$tls/$key" || fail "tls.secretName: the Secret has no $key in PEM form. Add it."
  done
  ! grep -qs -- '-----BEGIN ' "$tls/ca.crt" || return 0
  [ "$NAMES_HOSTS" = false ] ||
    fail "tls.secretName: the Secret has no ca.crt, by which the hosts would know each other. Add it, use tls.issuerRef, or leave tls.required out."
  [ -s ca.crt ] || fail "tls.secretName: the Secret has no ca.crt, and tls.crt does not go on with its issuer's certificate. Add one of them."
}

# Peers that use TLS dial each other's short names. In this pod each of those names means the scratch server, so ClickHouse itself checks them.
check_host_names() {
  # Only in the strict mode does it check the name of a server on the same machine.
  sed 's|<extendedVerification>false<|<verificationMode>strict</verificationMode><extendedVerification>true<|' client.xml >peer.xml
  for host in $(hosts); do
    if_stopped "The certificate was not checked for $host in time. Raise timeout."
    until answer=$(CLICKHOUSE_USER=pulumi_jobs CLICKHOUSE_PASSWORD=$scratch_password SECURE=false \
      client "$host" --secure --config-file peer.xml --query "$SQL_HANDSHAKE" </dev/null) && [ "$answer" = ok ]; do
      [ "$IS_ISSUED" = true ] ||
        fail "tls.secretName: with tls.required the certificate must name each host, and lacks $host. Add it to its DNS names. ClickHouse says: $(reason <errors)"
      # A Certificate that has just been given a new host still shows as ready. The scratch server reloads what is issued for it.
      if_stopped "tls.issuerRef: no certificate that names $host has been issued in time. See kubectl describe certificate. ClickHouse says: $(reason <errors)"
      echo "Waiting for a certificate that names $host."
      sleep 2
    done
  done
}

# check_host_names_alone starts a server that has nothing but the certificate, for a configuration that cannot be tried here.
check_host_names_alone() {
  rm -f "$config"/config.d/* "$config"/users.d/*
  cp -L /files/config.d/01-clickhouse-scratch.xml /files/config.d/02-pulumi-logger.xml /files/config.d/pulumi-tls.xml "$config/config.d/"
  echo '<clickhouse><tcp_port_secure>9440</tcp_port_secure></clickhouse>' >"$config/config.d/port.xml"
  start_server || refuse
  check_host_names
}
