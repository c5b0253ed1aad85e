# shellcheck shell=sh disable=SC2154
# Logs in to each host. A running server gets new files late, so most checks wait.

# expect HOST FAILURE SQL [ARGUMENT...] succeeds if SQL answers ok. Otherwise $problem is its answer, or FAILURE and why it had none.
expect() {
  expect_host=$1 failure=$2
  shift 2
  if_stopped "$expect_host $failure in time."
  if ask "$expect_host" "$@"; then problem=$answer; else problem="$failure: $(reason <errors)"; fi
  [ "$problem" = ok ]
}

has_configuration() {
  expect "$1" 'does not answer with its configuration loaded' "$SQL_CONFIGURATION" \
    --param_series="$SERIES" --param_users="$USERS_DIGEST" --param_config="$CONFIG_DIGEST"
}

host_is_well() {
  if ! has_configuration "$1"; then
    # A reload also fails if the server has never reached Keeper, with an error that does not say so.
    first_problem=$problem
    [ "$KEEPER" = true ] && ask "$1" 'SELECT 1' && ! expect "$1" 'cannot reach Keeper' "$SQL_KEEPER" || problem=$first_problem
    return 1
  fi
  if [ -n "$NUMBERS" ] && ! expect "$1" 'cannot list its settings' "$SQL_NUMBERS" --param_numbers="$NUMBERS"; then
    # Waiting would not help, as only a restart reads these.
    [ "${problem#still has}" = "$problem" ] || fail "$1 $(echo "$problem" | reason), as it started before the new files reached it. Delete its pod, and run pulumi up."
    return 1
  fi
  [ $((SHARDS * REPLICAS)) -eq 1 ] ||
    expect "$1" 'cannot query the other hosts' "$SQL_PEERS" --param_cluster="$CLUSTER" --param_hosts=$((SHARDS * REPLICAS)) || return
  [ "$KEEPER" = false ] || expect "$1" 'cannot reach Keeper' "$SQL_KEEPER" || return
  expect "$1" 'cannot list its replicated tables' "$SQL_REPLICAS"
}

# wait_for HOST CHECK
wait_for() {
  asked=0
  until "$2" "$1"; do
    ! time_is_up || fail "After $TIMEOUT s, $1 $problem. $(obstacle)"
    [ $((asked % 10)) -ne 0 ] || [ "$1" = "$SERVICE" ] || hurry "$1"
    [ $((asked += 1)) -lt 3 ] || report_wait "$1 $problem."
    fail_on_crash
    # Files that were hurried arrive within about two seconds.
    if [ "$asked" -lt 5 ]; then sleep 0.2; else sleep 1; fi
  done
  echo "$1 answers."
}

# write_to_store HOST PURPOSE ACTION SQL [ARGUMENT...]
write_to_store() {
  store_host=$1 purpose=$2 action=$3
  shift 3
  ! expect "$store_host" "cannot $action the place for $purpose" "$@" ${NO_HIVE:+"$NO_HIVE"} || return 0
  problem="cannot use the bucket. $(store_problem "$purpose" "$action" \
    'A server reads them only when it starts. Once the Secret is right, give objectStore.auth.secretRef.revision a new value.')"
  return 1
}

write_disk() { fill "$SQL_WRITE_DISK" DISK "$1"; }

can_write() {
  expect "$1" 'cannot write to its volume' "$(write_disk default)" || return
  [ -z "$BUCKET_DISK" ] || write_to_store "$1" storage 'write to' "$(write_disk "$BUCKET_DISK")" || return
  [ -n "$BACKUP_URL" ] || return 0
  # With a fixed key, the next run removes what a killed one has left.
  write_to_store "$1" backup 'write to' "$SQL_WRITE_OBJECT" --param_url="$BACKUP_URL/.verify/$1" &&
    write_to_store "$1" backup 'delete from' "$SQL_DELETE_OBJECT" --param_url="$BACKUP_URL/.verify/$1"
}

# A server that answers and cannot write does not mend itself, so this waits only for a passing fault.
check_writes() {
  tries=0
  until can_write "$1"; do
    [ $((tries += 1)) -lt 3 ] || fail "$1 $problem"
    sleep 2
  done
}
