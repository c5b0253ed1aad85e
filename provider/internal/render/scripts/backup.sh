# shellcheck shell=sh disable=SC2154
# Takes one backup under a new name: a name that was tried once cannot be used again.

# One at a time, so that an unfinished backup older than a complete one is dead, and can be pruned.
while sql 'reach the server' "SELECT count() FROM system.backups WHERE status = 'CREATING_BACKUP'" && [ "$answer" != 0 ]; do
  echo "Another backup is running."
  if_stopped 'Another backup was still running when the time was up. Raise timeout, or run pulumi up once that is done.'
  sleep 10
done

count_rows "$DATABASES"
if [ "$answer" = 0 ] && [ -n "${MAY_BE_NEW:-}" ]; then
  echo "There is nothing to back up yet."
  exit
fi
[ "$answer" != 0 ] || fail "The backup would be empty, and in time push out the good ones: no table in ${DATABASES:-any database} has a row."

name=$(date -u +%Y%m%d%H%M%S)-$ID
# ClickHouse restores onto another number of shards with no error, and with rows missing or repeated.
sql 'write to the bucket' "INSERT INTO FUNCTION s3('$URL/$name/.shards', 'TSV', 'shards UInt32') SELECT $SHARDS" ${NO_HIVE:+"$NO_HIVE"}
sql 'start the backup' "BACKUP $(scope) TO S3('$URL/$name') SETTINGS id = '$name' ASYNC"
await backup "$name"
echo "Backup $name is complete."
