# Starts a real server with the new configuration, in the new image, away from the cluster's volumes, Keeper and objects.
# /files has that configuration. /live has the users that the servers have now, if there are servers.
. ../lib/job.sh
tls=/etc/clickhouse-tls
CA=$(cat "$tls/ca.crt" 2>/dev/null || true) CHAIN=$(cat "$tls/tls.crt" 2>/dev/null || true)
. ./rehearsal.sh
. ../lib/client.sh
. ../lib/domain.sh
. ../lib/server.sh
. ../lib/bad-filter.sh
. ../../render/server/passwords.sh
. ../../render/server/collections.sh

# The image must hold the release that the inputs name. A server would ignore a misspelt setting, so that is checked here too.
check_version_and_spelling() {
  clickhouse local --path "$(mktemp -d)" --format TabSeparatedRaw --param_names="$SETTING_NAMES" --query "$SQL_SPELLING" >answer 2>errors </dev/null ||
    fail "This image cannot run ClickHouse: $(reason <errors)"
  read -r version verdict <answer || fail 'This image cannot run ClickHouse: it gives no answer.'
  [ "${version#"$SERIES".}" != "$version" ] || fail "version: says $SERIES, but the image holds ClickHouse $version. Correct version, or image.digest."
  [ "$verdict" = ok ] || fail "serverSettings: $(echo "$verdict" | reason)"
}

# needs_a_missing_file says whether the error is about a file that only a server's own volumes or init containers can give it.
needs_a_missing_file() {
  # On a new cluster the data volume is as empty as the scratch one.
  [ ! -f /live/chop-generated-users.xml ] || set -- /var/lib/clickhouse/
  # shellcheck disable=SC2086
  for folder in "$@" $UNSEEN_FOLDERS; do
    ! grep -aF -- "$folder" errors | grep -aiq 'No such file\|not found\|not exist\|FILE_DOESNT_EXIST' || return 0
  done
  return 1
}

# refuse names the input that the file `errors` is about.
refuse() {
  problem=$(reason <errors)
  case $(HIDE_DETAILS=false reason <errors) in
  *'SSL'* | *'certificate'*) [ "$SECURE" = false ] || fail "tls.secretName: ClickHouse $SERIES cannot serve this certificate: $problem" ;;
  *'create table for'* | *'system.'*'_log'* | *'for storage '*) fail "ClickHouse $SERIES refuses systemLogs: $problem" ;;
  esac
  ! grep -a 'Code: [0-9]' errors | tail -n 1 | grep -aq '/users\.xml\|users\.d/\|while parsing \(profile\|user\|role\|quota\)' ||
    fail "ClickHouse $SERIES refuses users, roles, profiles, quotas or the files in users.d: $problem"
  fail "ClickHouse $SERIES refuses serverSettings or files: $problem"
}

# start_bare starts a server that has the users, and none of the server's configuration.
start_bare() {
  stop_server
  rm -f "$config"/config.d/* "$config"/users.d/*
  cp -L /files/config.d/01-clickhouse-scratch.xml /files/config.d/02-pulumi-logger.xml "$config/config.d/"
  cp -L /files/users.d/* "$config/users.d/"
  copy_prefixes /files/config.d
  scratch_secure=false
  start_server || refuse
}

start() {
  cp -L /files/config.d/* "$config/config.d/"
  cp -L /files/users.d/* "$config/users.d/"
  cp -L /live/pulumi-user-*.xml "$config/users.d/" 2>/dev/null || true
  ! start_server || return 0
  if needs_a_missing_file; then
    [ -z "$REHEARSAL_LOGIN" ] || { start_bare && return; }
    # A filter that is not checked could show every row, so they are checked even if the rest of the configuration cannot be.
    [ -z "$FILTERED_USERS" ] || { start_bare && check_filters; }
    echo "This configuration needs a file that only a server has, so it cannot be tried here."
    exit
  fi
  problem=$(reason <errors)
  if rm "$config"/users.d/pulumi-user-*.xml 2>/dev/null && start_server; then
    fail "A ClickHouseUser of this cluster would no longer load. Change it first: $problem"
  fi
  refuse
}

# A server goes on without a port that it cannot open, and http_handlers can take /ping away. Its pod would then never be ready.
check_probe() {
  # Like kubelet, this sends only a GET, uses no proxy and takes any certificate.
  echo '<clickhouse><openSSL><client><verificationMode>none</verificationMode></client></openSSL></clickhouse>' >probe.xml
  answer=$(env -u http_proxy -u https_proxy clickhouse local --path "$(mktemp -d)" --config-file probe.xml --http_max_tries 1 --http_make_head_request 0 --param_url="$PROBE_URL" \
    --query "$SQL_PROBE" 2>errors </dev/null) && [ -n "$answer" ] && return
  grep -a "Listen .*:$(echo "$PROBE_URL" | sed 's|.*:\([0-9]*\)/.*|\1|') failed" server.log | grep -av 'already in use' | head -n 1 >>errors
  fail "With these serverSettings or files, ClickHouse $SERIES does not answer the probes at $PROBE_URL: $(reason <errors)" \
    "If they have http_handlers, put <defaults/> in it."
}

# A server starts with a bad definition of a log. It then retries that table for ever, so the flush would only time out.
check_system_logs() {
  if_stopped 'The scratch server did not write its system logs in time. Raise timeout.'
  scratch --multiquery --query "SYSTEM FLUSH LOGS; SELECT 'ok'" >answer &
  flush=$!
  while kill -0 "$flush" 2>/dev/null; do
    ! grep -a '<Error> .*SystemLog' server.log >log-errors || fail "ClickHouse $SERIES refuses systemLogs: $(reason <log-errors)"
    sleep 0.1
  done
  [ "$(cat answer)" = ok ] || fail "ClickHouse $SERIES refuses systemLogs: $(reason <errors)"
}

# A server reads some settings, such as those of compression, only when it first needs them.
check_tables() {
  [ "$(scratch --multiquery --query "$SQL_READ_SETTINGS; $(fill "$SQL_WRITE_DISK" DISK default)")" = ok ] || refuse
}

main() {
  if [ -z "$REHEARSAL_LOGIN" ]; then
    check_domain
    [ "$SECURE" = false ] || [ -s ca.crt ] || fail "tls.secretName: the Secret has no ca.crt, and tls.crt does not include its issuer's certificate. Add one of them."
    check_version_and_spelling
  fi
  hash_passwords fail
  escape_collections fail
  [ -s "$tls/ca.crt" ] || export PULUMI_TLS_TRUST="<caConfig>$tls/tls.crt</caConfig>"
  scratch_secure=$SECURE
  start
  [ -z "$REHEARSAL_LOGIN" ] || serve_rehearsal
  [ -z "$PROBE_URL" ] || check_probe
  check_filters
  check_tables
  check_system_logs
  echo "ClickHouse $SERIES starts with this configuration."
}

run main
