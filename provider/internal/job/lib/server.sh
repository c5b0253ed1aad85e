# Runs a real server in the Job's own pod, whose data and configuration folders are empty scratch volumes. It needs client.sh.
config=/etc/clickhouse-server
scratch_password=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
scratch_secure=false

# scratch ARGUMENT... is `client` for that server.
scratch() (
  export CLICKHOUSE_USER=pulumi_jobs CLICKHOUSE_PASSWORD="$scratch_password"
  SECURE=$scratch_secure client 127.0.0.1 "$@" </dev/null
)

# start_server succeeds once the server answers a login. If it never will, the file `errors` says why.
# Its log may quote a secret, so it goes to the file `server.log` and not to the Job's.
start_server() {
  if_stopped 'The scratch server did not answer in time. Raise timeout.'
  # Files are merged in the order of their names, and no other name starts with a tilde.
  echo "<clickhouse><users><pulumi_jobs><password_sha256_hex>$(printf %s "$scratch_password" | sha256sum | cut -c1-64)</password_sha256_hex>
    <networks replace=\"1\"><ip>127.0.0.0/8</ip></networks></pulumi_jobs></users></clickhouse>" >"$config/users.d/~login.xml"
  : >server.log
  CLICKHOUSE_WATCHDOG_ENABLE=0 clickhouse-server --config-file "$config/config.xml" -- --logger.console=1 >server.log 2>&1 </dev/null &
  server=$!
  while sleep 0.3; do
    has_opened_ports=$(grep -ac 'Ready for connections' server.log || true)
    [ "$(scratch --query 'SELECT 1')" != 1 ] || return 0
    if ! kill -0 "$server" 2>/dev/null; then
      cp server.log errors
      return 1
    fi
    if [ "$has_opened_ports" != 0 ] || ! grep -q 'Connection refused\|Connection reset\|SOCKET_TIMEOUT\|ATTEMPT_TO_READ_AFTER_EOF' errors; then
      # A port that could not be opened has its reason in the log.
      ! grep -q 'Connection refused' errors || grep -a 'Listen .* failed' server.log >>errors || true
      stop_server
      return 1
    fi
  done
}

stop_server() {
  kill -KILL "$server" 2>/dev/null || true
  wait "$server" 2>/dev/null || true
}

# copy_prefixes FOLDER takes the one setting of a server's configuration that bears on which users load.
copy_prefixes() {
  prefixes=$(cat "$1"/*.xml 2>/dev/null | sed -n 's/.*\(<custom_settings_prefixes>[^<]*<\/custom_settings_prefixes>\).*/\1/p' | tail -n 1)
  echo "<clickhouse>$prefixes</clickhouse>" >"$config/config.d/prefixes.xml"
}
