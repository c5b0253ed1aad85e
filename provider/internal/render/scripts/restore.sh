# shellcheck shell=sh disable=SC2154
# Restores once. The record is in ClickHouse, as Kubernetes runs a Job again after a cleanup or a change of image.
sql 'reach the server' "SELECT max(name) FROM $TABLES WHERE database = '$OWN_DATABASE' AND startsWith(name, 'restored_')"
if [ -n "$answer" ]; then
  [ "$answer" = "restored_$SOURCE" ] || fail "restore: this cluster was filled by another restore, which runs only once. Remove restore, or use a new cluster."
  echo "This cluster is restored already."
  exit
fi

start_restore() {
  count_rows
  [ "$answer" = 0 ] || fail "restore: this cluster holds data, and only an empty one is filled. Remove restore, or use a new cluster." \
    "If these rows are from a restore that was cut off, drop its tables and run pulumi up."

  sql 'list the backups' "SELECT max(extract(_path, '/([0-9]{14}-[a-z0-9]+)/[.]backup\$') AS name) FROM s3('$URL/*/.backup', 'One')
    WHERE '$BACKUP' = 'latest' OR name = '$BACKUP'" ${NO_HIVE:+"$NO_HIVE"}
  name=$answer
  [ -n "$name" ] || fail "restore: there is no complete backup that matches restore.backup at restore.url. Correct one of them."

  sql "read the backup's shard count" "SELECT shards FROM s3('$URL/$name/.shards', 'TSV', 'shards UInt32')" ${NO_HIVE:+"$NO_HIVE"}
  [ "$answer" = "$SHARDS" ] || fail "restore: backup $name has $answer shard(s) and this cluster $SHARDS," \
    "so rows would go missing or be repeated. Set shards to $answer."

  id=$SOURCE-$(date +%s)
  sql 'start the restore' "RESTORE $(scope) FROM S3('$URL/$name') SETTINGS id = '$id' ASYNC"
  echo "Restoring backup $name."
}

# An earlier Job may have been stopped while the server went on.
sql 'reach the server' "SELECT max(id) FROM system.backups WHERE startsWith(id, '$SOURCE') AND status IN ('RESTORING', 'RESTORED')"
id=$answer
[ -n "$id" ] || start_restore
await restore "$id"
sql 'record the restore' "CREATE DATABASE IF NOT EXISTS $OWN_DATABASE$ON_CLUSTER ENGINE = Atomic"
sql 'record the restore' "CREATE VIEW $OWN_DATABASE.restored_$SOURCE$ON_CLUSTER AS SELECT 1"
echo "The restore is complete."
