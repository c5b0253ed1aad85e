# shellcheck shell=sh disable=SC2034
# Checks the Secret of tls.secretName, which is mounted as it is on a server.
tls=/etc/clickhouse-tls
CA=$(cat "$tls/ca.crt" 2>/dev/null || true)

hex() { od -An -v -tx1 | tr -d '\n'; }

check_certificate() {
  for key in tls.crt tls.key ca.crt; do
    grep -qs -- '-----BEGIN ' "$tls/$key" || fail "tls.secretName: the Secret has no $key in PEM form. Add it."
  done
  [ "$TLS_PEERS" -gt 1 ] || return 0
  # Peers that use TLS dial each other's short names, which no wildcard covers. In a certificate, each DNS name follows the byte 82 and its length.
  sed -n '/-----BEGIN/,${/-----END/q;/-----/!p;}' "$tls/tls.crt" | tr -d '\r' | base64 -d | hex >names
  for peer in $(seq 0 $((TLS_PEERS - 1))); do
    host=$HOST_PREFIX$((peer / REPLICAS))-$((peer % REPLICAS))
    grep -qF "$(printf ' 82 %02x' ${#host})$(printf %s "$host" | hex)" names ||
      fail "tls.secretName: with tls.required the certificate must name each host, and lacks $host. Add it to its DNS names."
  done
}
