#!/bin/sh
# Restores once. That is recorded in ClickHouse, because Kubernetes runs a Job again after a cleanup or a change of image.
# shellcheck source-path=SCRIPTDIR
. ../lib/job.sh
. ../lib/client.sh
. ../lib/store.sh
. ../lib/transfer.sh
. ../lib/hosts.sh
. ./paths.sh

# start_restore leaves the id of the new restore in $id.
start_restore() {
  count_rows ''
  [ "$answer" = 0 ] || fail "restore: this cluster holds data, and only an empty one is filled. Remove restore, or use a new cluster." \
    "If these rows are from a restore that was cut off, drop its databases, and its tables in default, with SYNC, and run pulumi up."

  sql "$HOST" 'list the backups' "$SQL_FIND_BACKUP" --param_markers="$URL/*/.backup" --param_backup="$BACKUP" ${NO_HIVE:+"$NO_HIVE"}
  name=$answer
  [ "$name" != none ] || fail "restore: there is no complete backup that matches restore.backup at restore.url. Correct one of them."

  sql "$HOST" "read the backup's shard count" "$SQL_READ_SHARDS" --param_url="$URL/$name/.shards" ${NO_HIVE:+"$NO_HIVE"}
  [ "$answer" = "$SHARDS" ] || fail "restore: backup $name has $answer shard(s) and this cluster $SHARDS," \
    "so rows would go missing or be repeated. Set shards to $answer."

  prepare_paths "$name"
  id=$SOURCE-$(date +%s)
  sql "$HOST" 'start the restore' "RESTORE $(scope) FROM S3('$URL/$name') SETTINGS id = '$id'$settings ASYNC"
  echo "Restoring backup $name."
}

# RESTORE gives each part to one replica, and ends before the others have fetched it. A host first needs its databases' tables.
await_replicas() {
  for kind in databases tables; do
    for host in $(hosts); do
      sql "$host" "list the $kind of $host" "$SQL_LIST_SYNCS" --param_kind="$kind"
      printf '%s\n' "$answer" | grep '^SYSTEM' >syncs || continue
      while read -r statement; do
        sql "$host" "wait for the replicated $kind of $host" "$statement SELECT 'ok'" --receive_timeout "$TIMEOUT"
      done <syncs
    done
  done
}

main() {
  sql "$HOST" 'reach the server' "$(on_all_hosts "$SQL_READ_RECORD")" --param_own="$OWN_DATABASE"
  case $answer in
  none) ;;
  "restored_$SOURCE") echo "This cluster is restored already." && return ;;
  *) fail "restore: this cluster was filled by another restore, which runs only once. Remove restore, or use a new cluster." ;;
  esac

  sql "$HOST" 'reach the server' "$SQL_EARLIER_RESTORE" --param_source="$SOURCE"
  id=$answer
  [ "$id" != none ] || start_restore
  await restore "$id"
  [ -z "$CLUSTER" ] || await_replicas
  # ON CLUSTER takes no query parameters.
  sql "$HOST" 'record the restore' "CREATE DATABASE IF NOT EXISTS $OWN_DATABASE$(on_cluster) ENGINE = Atomic;
    CREATE VIEW $OWN_DATABASE.restored_$SOURCE$(on_cluster) AS SELECT 1; SELECT 'ok'"
  echo "The restore is complete."
}

run main
