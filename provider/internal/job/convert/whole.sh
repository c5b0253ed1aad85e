# shellcheck shell=sh disable=SC2154
# Finds the hosts to work on, while the operator is still adding others. It needs operator.sh and state.sh.

# read_states sorts the hosts into $whole, $joining and $silent.
read_states() {
  whole='' joining='' silent=''
  for host in $(hosts); do
    read_state "$host" || answer=silent
    case $answer in
    whole) whole="$whole $host" ;;
    silent) silent="$silent $host" ;;
    *) joining="$joining $host" ;;
    esac
  done
}

# is_not_added HOST succeeds if a silent host has no rows to lose. One with a claim may be a removed replica, which the operator will not
# start until the replica before it is ready. It also leaves a host out of the cluster to restart it, but not while it waits in that shard.
is_not_added() {
  [ "$(items "persistentvolumeclaims?labelSelector=clickhouse.altinity.com/chi=$NAME" "$SQL_HAS_CLAIM" --param_host="$1")" != no ] || return 0
  is_behind=false
  for other in $joining; do
    [ "${other%-*}" != "${1%-*}" ] || [ "${other##*-}" -gt "${1##*-}" ] || is_behind=true
  done
  $is_behind && [ -n "$whole" ] || return 1
  for other in $whole; do
    ask "$other" "$SQL_LISTS_HOST" --param_host="$1" && [ "$answer" = no ] || return 1
  done
}

# find_whole_hosts sets $whole, once the operator is done or waits for a new host, and each host that may hold rows answers.
find_whole_hosts() {
  while :; do
    read_states
    awaited=
    for host in $silent; do is_not_added "$host" || awaited=$host; done
    if [ -n "$awaited" ] && time_is_up; then
      fail "replicateTables: $awaited does not answer, and may hold the only rows of a table. Bring it back, and run pulumi up." \
        "If an earlier update stopped midway: $HOW_TO_LIFT"
    fi
    if [ -n "$joining" ] || operator_is_done; then
      # The operator may have finished after a host without a claim was asked.
      [ -n "$awaited" ] || { [ -z "$joining" ] && [ -n "$silent" ] && ! time_is_up; } || return 0
    fi
    sleep 2
  done
}
