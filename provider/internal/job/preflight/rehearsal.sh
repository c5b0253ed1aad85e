# shellcheck disable=SC2154
# Before an upgrade, the plugin runs a copy of this Job with REHEARSAL_LOGIN, which is the hash of a password that only the plugin knows.

# serve_rehearsal hands the scratch server to the plugin, which sends it the cluster's definitions and then deletes the Job.
# The server's log may quote a definition, so nothing of it is printed.
serve_rehearsal() {
  if_stopped 'The rehearsal did not finish in time. Raise timeout.'
  sed -i "s|_hex>[0-9a-f]\{64\}<|_hex>$REHEARSAL_LOGIN<|" "$config/users.d/~login.xml"
  # This only saves the time that the server takes to notice. It fails if the server was quicker.
  scratch --query 'SYSTEM RELOAD USERS' || true
  wait "$server" || true
  fail 'The server of the rehearsal has stopped.'
}
