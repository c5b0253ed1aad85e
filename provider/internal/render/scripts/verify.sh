# shellcheck shell=sh
# Logs in to every host, and waits until it runs this revision. Kubelet takes up to a minute or two to deliver new files.

# ask HOST FAILURE SQL prints what SQL finds wrong, or else FAILURE and why it could not run.
ask() {
  client "$1" --query "$3" </dev/null || echo "$2: $(reason <errors)"
}

# fault HOST prints the first thing that is wrong with it, if any.
fault() {
  ask "$1" 'does not answer a login' "
    SELECT multiIf(
      NOT startsWith(version(), '$SERIES.'), concat('runs ClickHouse ', version()),
      toString(getSetting('log_comment')) != '$USERS_DIGEST', 'has not loaded the new users',
      (SELECT count() FROM system.macros WHERE substitution = '$CONFIG_DIGEST') = 0, 'has not loaded the new configuration',
      '')" | grep . && return
  [ "$hosts" -eq 1 ] || ! ask "$1" 'cannot query the other hosts' "
    SELECT concat('sees ', toString(count()), ' of $hosts hosts') FROM clusterAllReplicas('$CLUSTER', system.one)
    HAVING count() != $hosts SETTINGS skip_unavailable_shards = 0" | grep . || return 0
  [ "$KEEPER" = false ] || ! ask "$1" 'cannot reach Keeper' "
    SELECT name FROM system.zookeeper WHERE path = '/' FORMAT Null" | grep . || return 0
  ask "$1" 'cannot list its replicated tables' "
    SELECT concat('has a read-only replicated table, ', database, '.', table) FROM system.replicas WHERE is_readonly LIMIT 1"
}

verify() {
  while problem=$(fault "$1") && [ -n "$problem" ]; do
    ! time_is_up || fail "After $TIMEOUT s, $1 $problem. $(obstacle)"
    fail_on_crash_loop
    echo "$1 $problem"
    sleep 1
  done
  echo "$1 answers."
}

hosts=$((SHARDS * REPLICAS))
wait_for_operator
while [ "$PAUSED" = true ]; do
  if list_pods >pods && [ ! -s pods ]; then exit; fi
  ! time_is_up || fail "After $TIMEOUT s, a server is still running."
  sleep 2
done
for shard in $(seq 0 $((SHARDS - 1))); do
  for replica in $(seq 0 $((REPLICAS - 1))); do verify "$HOST_PREFIX$shard-$replica"; done
done
verify "$SERVICE"
wait_for_volumes
