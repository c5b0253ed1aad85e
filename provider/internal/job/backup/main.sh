#!/bin/sh
# Takes one backup. Each try has a new name, as one that was tried once cannot be used again.
# shellcheck source-path=SCRIPTDIR
. ../lib/job.sh
. ../lib/client.sh
. ../lib/store.sh
. ../lib/transfer.sh
. ./state.sh
. ./replicas.sh

# Backups run one at a time. So an unfinished one that is older than a complete one is dead, and can be pruned.
wait_for_other_backups() {
  for host in $answering; do
    while sql "$host" 'reach the server' "$SQL_RUNNING_BACKUPS" && [ "$answer" != 0 ]; do
      echo "Another backup is running."
      if_stopped 'Another backup was still running when the time was up. Raise timeout, or run pulumi up once that is done.'
      sleep 10
    done
  done
}

# mark FILE TEXT writes a file of ours into the backup's folder. All are written first, so a complete backup has them.
mark() { sql "$HOST" 'write to the bucket' "$SQL_WRITE_MARK" --param_url="$URL/$name/$1" --param_text="$2" ${NO_HIVE:+"$NO_HIVE"}; }

# build_on_last_full adds to $settings what makes the backup hold only what the last full one lacks, if that is young enough.
build_on_last_full() {
  sql "$HOST" 'list the backups' "$SQL_LAST_FULL" --param_url="$URL" --param_id="$ID" --param_seconds="$FULL_EVERY" ${NO_HIVE:+"$NO_HIVE"}
  [ "$answer" != none ] || return 0
  base=$answer
  # The name is in the key, so that pruning needs only a listing.
  mark ".base-$base" "$base"
  settings="$settings, base_backup = S3('$URL/$base')"
  echo "It builds on $base."
}

back_up() {
  settings='' lacks=''
  choose_replicas
  wait_for_other_backups
  count_rows "$DATABASES" ${lacks:+1}
  if [ "$answer" = 0 ] && [ "$MAY_BE_EMPTY" = true ]; then
    echo "There is nothing to back up yet."
    return
  fi
  [ "$answer" != 0 ] || fail "The backup would be empty, and in time push out the good ones: no table in ${DATABASES:-any database} has a row."
  find_detached_tables

  name=$(date -u +%Y%m%d%H%M%S)-$ID
  # ClickHouse would restore onto another number of shards with no error, and with rows missing or repeated. So the restore Job reads this.
  mark .shards "$SHARDS"
  [ -z "$lacks" ] || { echo "Backup $name may lack $lacks, so nothing is pruned after it." && mark .partial "$lacks"; }
  [ "$FULL_EVERY" = 0 ] || build_on_last_full
  sql "$HOST" 'list the copies of a conversion' "$(on_all_hosts "$SQL_SPARES")" --skip_unavailable_shards=1
  with_users_settings sql "$HOST" 'start the backup' "BACKUP $MADE_BY_SQL $(scope "$(printf '%s\n' "$answer" | sed '/^none$/d')") TO S3('$URL/$name') SETTINGS id = '$name'$settings ASYNC"
  await backup "$name"
  echo "Backup $name is complete."
}

main() {
  for pause in $PAUSES last; do
    # In the background, a failure ends only this try, and `set -e` still holds inside it.
    back_up &
    ! wait $! || return 0
    # Waiting brings neither rows nor a database that is missing (Code 81).
    [ "$pause" != last ] && ! grep -q 'would be empty\|Code: 81\b' /dev/termination-log || exit 1
    if_stopped "$(cat /dev/termination-log)"
    echo "Trying again in $pause s."
    sleep "$pause"
  done
}

run main
