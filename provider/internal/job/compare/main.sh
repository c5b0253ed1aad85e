#!/bin/sh
# Asks each host once for what it has, and compares the answers shard by shard. So the work grows with hosts times tables, and no faster.
# shellcheck source-path=SCRIPTDIR
. ../lib/job.sh
. ../lib/client.sh
. ../lib/hosts.sh
. ../lib/kubernetes.sh
. ../lib/put.sh
. ../lib/inventory.sh
. ../lib/idle-filters.sh
. ../lib/warnings.sh

# compare_shard PREFIX writes the files `faults` and `differences`.
compare_shard() {
  : >shard.json
  : >faults
  for host in $(hosts | grep "^$1"); do
    if_stopped "Could not list the tables of $host in time. Check that it reaches Keeper, or raise timeout."
    inventory "$host" host.json || fail "Could not list the tables of $host: $(reason <errors)"
    cat host.json >>shard.json
    sql "$host" "compare $host with Keeper" "$SQL_ABSENT"
    [ "$answer" = ok ] || echo "$host lacks $answer, which Keeper has for its Replicated database. $(refill "$host")" >>faults
  done
  clickhouse local --format TabSeparatedRaw --param_structure="$(echo "$INVENTORY" | tr -d '\n')" --param_replicas="$REPLICAS" --param_converts="$CONVERTS" \
    --param_refill="$(refill HOST)" --query "$SQL_COMPARE" >verdict 2>errors </dev/null || : >verdict
  grep -qx end verdict || fail "Could not compare the hosts: $(reason <errors)"
  sed -n 's/^fail //p' verdict >>faults
  sed -n 's/^warn //p' verdict >differences
}

refill() { echo "To fill $1 anew from the other replicas, delete the claim $CLAIM_NAME-$1-0 and its pod, and give reconcileId a new value."; }

compare_shards() {
  for first in $(hosts | grep -- '-0$'); do
    # DDL reaches the hosts one after the other, so a difference counts only if it lasts.
    for pause in ${PAUSES:-1 2 4 8 16} last; do
      compare_shard "${first%0}"
      [ -s faults ] || break
      [ "$pause" != last ] || { cat faults && fail "$(head -n 1 faults)"; }
      sleep "$pause"
    done
    cat differences >>warnings
  done
  echo 'Every replica has every replicated table.'
}

warn_about_backups() {
  for host in $(hosts); do
    sql "$host" "list the named collections and grants of $host" "$SQL_BACKUP_WARNINGS" --param_collections="$COLLECTIONS" --param_private="$IS_PRIVATE"
    printf '%s\n' "$answer" | sed -n 's/^warn //p' >>about-backups
  done
  sort -u about-backups >>warnings
}

main() {
  : >warnings
  [ "$KEEPER" = false ] || compare_shards
  [ "$BACKS_UP" = false ] || warn_about_backups
  # shellcheck disable=SC2046
  warn_about_filters $(hosts)
  update_warnings shown warnings
}

run main
