# shellcheck disable=SC2034
# Talks to a server as the Jobs' user. It needs the setting SECURE.

. ../lib/anchor.sh

# ca.crt is what a server's certificate must come from. With a CA, it need not name each host.
case ${CA:-} in
*-----BEGIN*) printf '%s\n' "${CA:-}" ;;
*) [ -z "${CHAIN:-}" ] || anchor "${CHAIN:-}" ;;
esac >ca.crt
echo "<config><openSSL><client>
  <caConfig>$PWD/ca.crt</caConfig><loadDefaultCAFile>false</loadDefaultCAFile><extendedVerification>false</extendedVerification>
  <invalidCertificateHandler><name>RejectCertificateHandler</name></invalidCertificateHandler>
</client></openSSL></config>" >client.xml

# Under a NetworkPolicy, a new pod is shut out until the servers' nodes have learnt of it.
let_in_by=$(($(date +%s) + 10))

may_be_shut_out() {
  [ ! -f let-in ] && grep -q '^Code: 2[01][09]\. DB::NetException: .*\(Connection refused\|connect timed out\|No route to host\)' errors &&
    [ "$(date +%s)" -lt "$let_in_by" ]
}

client_wrapper=with_own_settings

# with_users_settings COMMAND... is for SQL that moves the user's rows, or that the user wrote. It runs the command without the settings
# of our own queries, so that SQL has no limit on memory, and means what it does for other users.
with_users_settings() {
  client_wrapper=command command_status=0
  "$@" || command_status=$?
  client_wrapper=with_own_settings
  return $command_status
}

# client HOST ARGUMENT... leaves a failure in the file `errors`. It tries again only where nothing was sent.
client() {
  [ "$SECURE" = false ] || set -- "$@" --secure --config-file client.xml
  until "$client_wrapper" clickhouse-client --connect_timeout 5 --format TabSeparatedRaw --host "$@" 2>errors; do
    client_status=$?
    may_be_shut_out || return $client_status
    sleep 0.5
  done
  : >let-in
}

# ask HOST SQL [ARGUMENT...] leaves the answer in $answer, or why there is none in the file `errors`.
# An empty answer is a failure, so SQL that changes something ends with SELECT 'ok'.
ask() {
  ask_host=$1 ask_sql=$2
  shift 2
  # If a profile's compatibility has turned this off already, the server ignores the flag, and our own settings turn it on again.
  case " $* " in *' --use_hive_partitioning=0 '*) ask_sql="SET use_hive_partitioning = 0;
$ask_sql" ;; esac
  answer=$(client "$ask_host" --multiquery --query "$ask_sql" "$@" </dev/null) || return
  [ -n "$answer" ] || { echo 'its answer is empty' >errors && return 1; }
}

# sql HOST WHAT SQL [ARGUMENT...] is `ask`, but a failure ends the Job with "Could not WHAT".
sql() {
  sql_host=$1 sql_what=$2
  shift 2
  if_stopped "Could not $sql_what in time. Check that the servers answer, or raise timeout."
  ask "$sql_host" "$@" || fail "Could not $sql_what: $(reason <errors)"
}

# fill SQL WORD TEXT prints the statement with TEXT in place of WORD, where ClickHouse takes no query parameter.
# TEXT must be ours, or an input whose rule allows no quote, backslash, & or |.
fill() { printf '%s\n' "$1" | sed "s|$2|$3|g"; }
