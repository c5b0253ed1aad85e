#!/bin/sh
# Restores once. That is recorded in ClickHouse, because Kubernetes runs a Job again after a cleanup or a change of image.
# shellcheck source-path=SCRIPTDIR
. ../lib/job.sh
. ../lib/client.sh
. ../lib/store.sh
. ../lib/transfer.sh
. ../lib/hosts.sh
. ./paths.sh

# read_backup HOST WHAT SQL [ARGUMENT...] runs SQL that reads the files of the backup $name.
read_backup() { sql "$@" --param_url="$URL" --param_name="$name" --param_base="$base" ${NO_HIVE:+"$NO_HIVE"}; }

# check_access leaves in $objects what RESTORE needs in order to bring back what SQL made beside tables. A backup may have none of that.
# It looks for absent users itself, as ClickHouse would fail only once rows are restored, and name an id.
check_access() {
  read_backup "$HOST" "read the backup's users" "$SQL_CHECK_ACCESS" --param_pattern='**/access*.txt'
  case $answer in
  none) objects= ;;
  ok) objects=$MADE_BY_SQL ;;
  *) fail "restore: a user, role or policy in backup $name refers to $answer, which this cluster lacks. Declare that in its inputs." ;;
  esac
}

# start_restore leaves the id of the new restore in $id.
start_restore() {
  count_rows ''
  [ "$answer" = 0 ] || fail "restore: this cluster holds data, and only an empty one is filled. Remove restore, or use a new cluster." \
    "If these rows are from a restore that was cut off, drop its databases, and its tables in default, with SYNC, and run pulumi up."

  sql "$HOST" 'list the backups' "$SQL_FIND_BACKUP" --param_url="$URL" --param_backup="$BACKUP" ${NO_HIVE:+"$NO_HIVE"}
  echo "$answer" >chosen
  read -r name base base_is <chosen
  [ "$name" != none ] || fail "restore: there is no complete backup that matches restore.backup at restore.url. Correct one of them."
  [ "$base_is" = there ] || fail "restore: the full backup that $name builds on is gone. Set restore.backup to one from before $base."

  sql "$HOST" "read the backup's shard count" "$SQL_READ_SHARDS" --param_url="$URL/$name/.shards" ${NO_HIVE:+"$NO_HIVE"}
  [ "$answer" = "$SHARDS" ] || fail "restore: backup $name has $answer shard(s) and this cluster $SHARDS," \
    "so rows would go missing or be repeated. Set shards to $answer."

  check_access
  prepare_paths
  # The backup has its base's address, but as its source spelled it. The server may have no login for that.
  [ "$base" = "$name" ] || settings="$settings, base_backup = S3('$URL/$base')"
  id=$SOURCE-$(date +%s)
  with_users_settings sql "$HOST" 'start the restore' "RESTORE $objects $(scope) FROM S3('$URL/$name') SETTINGS id = '$id'$settings ASYNC"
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
  # A restored row policy limits nobody until this has run.
  for host in $(hosts); do sql "$host" "reload the users of $host" "SYSTEM RELOAD USERS; SELECT 'ok'"; done
  # ON CLUSTER takes no query parameters.
  sql "$HOST" 'record the restore' "CREATE DATABASE IF NOT EXISTS $OWN_DATABASE$(on_cluster) ENGINE = Atomic;
    CREATE VIEW $OWN_DATABASE.restored_$SOURCE$(on_cluster) AS SELECT 1; SELECT 'ok'"
  echo "The restore is complete."
}

run main
