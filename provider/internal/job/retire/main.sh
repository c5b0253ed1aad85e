#!/bin/sh
# Takes each replica that is to go out of the Service, ends its inserts, and waits until one that stays has its parts.
# shellcheck source-path=SCRIPTDIR
. ../lib/job.sh
. ../lib/client.sh
. ../lib/live.sh
. ../lib/kubernetes.sh
. ../lib/change.sh
. ../lib/state.sh
. ../lib/claims.sh
. ../lib/unfetched.sh

deadline=$(($(date +%s) + TIMEOUT))

# leaving prints the hosts that go from a shard that stays.
leaving() {
  for host in $(live_hosts); do
    place=${host#"$HOST_PREFIX"}
    [ "${place%-*}" -ge "$SHARDS" ] || [ "${place#*-}" -lt "$REPLICAS" ] || echo "$host"
  done
}

# find_heirs HOST leaves in $heirs the whole replicas of its shard that stay.
find_heirs() {
  heirs=
  for replica in $(seq 0 $((REPLICAS - 1))); do
    ! read_state "${1%-*}-$replica" || [ "$answer" != whole ] || heirs="$heirs ${1%-*}-$replica"
  done
  [ -n "$heirs" ] || fail "replicas: $1 may hold the only copy of its rows, as no replica that stays is running and whole." \
    "Set replicas back, with a new reconcileId, and remove it once that update has succeeded. Resume a paused cluster first."
}

# shellcheck disable=SC2086
await_parts() {
  while unfetched "$1" $heirs && [ -s unfetched ]; do
    [ "$(date +%s)" -lt "$deadline" ] || fail "replicas: after $TIMEOUT s, only $1 has $(some_of unfetched). Raise timeout, or see why in system.replication_queue."
    sleep 1
  done
}

# A pod whose probe does not read the volume's state stays in the Service until it goes.
await_leaving_service() {
  if_stopped "$1 did not leave the Service in time. Raise timeout."
  until place=$(items "pods?labelSelector=clickhouse.altinity.com/chi=$NAME" "$SQL_IS_LEAVING" --param_pod="$1-0") && [ "$place" = out ]; do
    [ -n "$place" ] || fail "This Job cannot read the Kubernetes API: $(api_failure)"
    sleep 2
  done
  # Clients' DNS caches still have it.
  sleep "${LINGER:-10}"
}

# end_inserts HOST. A client that keeps its connection open would go on writing. Peers fetch through another port, which stays open.
end_inserts() {
  sql "$1" "read the time on $1" "$SQL_NOW"
  since=$answer
  if_stopped "An insert on $1 did not end in time. Stop it, or raise timeout."
  while sql "$1" "list the inserts on $1" "$SQL_INSERTS" --param_since="$since" && [ "$answer" != 0 ]; do sleep 1; done
  sql "$1" "list the tables of $1" "$SQL_FLUSH"
  printf '%s\n' "$answer" >flush.sql
  apply "$1" flush.sql || fail "Could not have $1 write the rows that it has buffered: $(reason <errors)"
  # This may end our own connection too, so it has no answer.
  client "$1" --query "$SQL_STOP_LISTENING" </dev/null || grep -q 'ATTEMPT_TO_READ_AFTER_EOF\|NETWORK_ERROR' errors ||
    fail "Could not close the client ports of $1: $(reason <errors)"
  sleep 2
}

retire() {
  find_heirs "$1"
  if read_state "$1"; then
    [ "$answer" = whole ] || [ "$answer" = removed ] || { await_parts "$1" && return; }
    write_state "$1" removed
    await_leaving_service "$1"
    await_parts "$1"
    end_inserts "$1"
    await_parts "$1"
    return
  fi
  # It may be down, or an earlier Job may have closed its ports. In that case its parts are on their way.
  for _ in $(seq 1 10); do
    # shellcheck disable=SC2086
    unfetched "$1" $heirs
    [ -s unfetched ] || return 0
    sleep 1
  done
  ! has_volume "$1" || fail "replicas: $1 is down, and only it has $(some_of unfetched). Get it running, and run pulumi up." \
    "If its volume is lost for good, delete the claim $CLAIM_NAME-$1-0."
}

main() {
  [ -z "$(leaving)" ] || take_turn
  for leaver in $(leaving); do retire "$leaver"; done
  echo 'No replica that goes has a part of its own.'
}

run main
