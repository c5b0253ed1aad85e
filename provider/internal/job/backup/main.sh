#!/bin/sh
# Takes one backup under a new name. A name that was tried once cannot be used again.
# shellcheck source-path=SCRIPTDIR
. ../lib/job.sh
. ../lib/client.sh
. ../lib/store.sh
. ../lib/transfer.sh

# Backups run one at a time. So an unfinished one that is older than a complete one is dead, and can be pruned.
wait_for_other_backups() {
  while sql "$HOST" 'reach the server' "$SQL_RUNNING_BACKUPS" && [ "$answer" != 0 ]; do
    echo "Another backup is running."
    if_stopped 'Another backup was still running when the time was up. Raise timeout, or run pulumi up once that is done.'
    sleep 10
  done
}

main() {
  wait_for_other_backups
  count_rows "$DATABASES"
  if [ "$answer" = 0 ] && [ "$MAY_BE_EMPTY" = true ]; then
    echo "There is nothing to back up yet."
    return
  fi
  [ "$answer" != 0 ] || fail "The backup would be empty, and in time push out the good ones: no table in ${DATABASES:-any database} has a row."

  name=$(date -u +%Y%m%d%H%M%S)-$ID
  sql "$HOST" 'write to the bucket' "$SQL_WRITE_SHARDS" --param_url="$URL/$name/.shards" --param_shards="$SHARDS" ${NO_HIVE:+"$NO_HIVE"}
  sql "$HOST" 'start the backup' "BACKUP $(scope) TO S3('$URL/$name') SETTINGS id = '$name' ASYNC"
  await backup "$name"
  echo "Backup $name is complete."
}

run main
