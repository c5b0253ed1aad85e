# Takes one backup. Each try has a new name, as one that was tried once cannot be used again.
. ../lib/job.sh
. ../lib/client.sh
. ../lib/store.sh
. ./transfer.sh
. ./replicas.sh
. ./gaps.sh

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

# mark FILE TEXT writes a file of ours into the backup's folder.
mark() { in_bucket "$HOST" 'write to the bucket' "$SQL_WRITE_MARK" --param_file="$1" --param_text="$(printf '%s\n' "$2" | in_hex)"; }

# build_on_last_full adds to $settings what makes the backup hold only what the last full one lacks, if that is young enough.
build_on_last_full() {
  in_bucket "$HOST" 'list the backups' "$SQL_LAST_FULL" --param_id="$ID" --param_seconds="$FULL_EVERY"
  [ "$answer" != none ] || return 0
  base=$answer
  # The name is in the key, so that pruning needs only a listing.
  mark ".base-$base" "$base"
  settings="$settings, base_backup = S3('$URL/$base')"
  echo "It builds on $base."
}

# report tells the log, the update that may be waiting, and the servers, from which status.backup and the alert read it.
report() {
  text=$({ echo "$name" && echo "$URL" && cat lacks; } | in_hex)
  for host in $answering; do
    # A host with a full volume must not fail a backup that is in the bucket.
    ask "$host" "$(fill "$SQL_HINT_RECORD" RECORD "$text")" || echo "$host has no record of it: $(reason <errors)"
  done
  echo "Backup $name is complete." | tee /dev/termination-log
  sed 's/.*/It lacks &./' lacks
}

back_up() {
  settings='' name='' base=''
  : >lacks
  choose_replicas
  wait_for_other_backups
  flush_buffers
  sql "$HOST" 'count the rows' "$(on_all_hosts "$SQL_COUNT_ROWS")" --param_databases="$DATABASES" --param_left_out="$NOT_DATABASES" --skip_unavailable_shards="$skips"
  case $answer in
  0) [ "$MAY_BE_EMPTY" = false ] || { echo "There is nothing to back up yet." | tee /dev/termination-log && return; }
    fail "The backup would be empty, and in time push out the good ones: no table in ${DATABASES:-any database} has a row." ;;
  *[!0-9]*) fail "backup.databases: there is no database $answer. Create it, or take it off the list." ;;
  esac

  await_changes
  name=$(date -u +%Y%m%d%H%M%S)-$ID
  base=$name
  # ClickHouse would restore onto another number of shards with no error, and with rows missing or repeated. So a restore reads this.
  in_bucket "$HOST" 'write to the bucket' "$(on_all_hosts "$SQL_BEGIN")" --param_shards="$SHARDS" --skip_unavailable_shards="$skips" --format_display_secrets_in_show_and_select=1
  [ "$FULL_EVERY" = 0 ] || build_on_last_full
  in_bucket "$HOST" 'list what to leave out' "$(on_all_hosts "$SQL_SCOPE")" --skip_unavailable_shards="$skips"
  # Larger parts take fewer requests. They are read straight from the files, so they take no more memory.
  with_users_settings sql "$HOST" 'start the backup' "BACKUP $answer$(on_cluster) TO S3('$URL/$name') SETTINGS id = '$name'$settings ASYNC" --s3_min_upload_part_size=67108864
  await_backup

  save_other_rows
  find_late_gaps
  # A variable has a limited size, and the first of many say enough.
  sort -u lacks | awk 'NR <= 100; END { if (NR > 100) print NR - 100 " more things" }' | cut -c1-300 >sorted
  mv sorted lacks
  [ ! -s lacks ] || mark .partial "$(cat lacks)"
  in_bucket "$HOST" 'write the manifest' "$SQL_WRITE_MANIFEST" --param_pattern='/count[.]txt$'
  report
}

main() {
  for pause in $PAUSES last; do
    # In the background, a failure ends only this try, and `set -e` still holds inside it.
    back_up &
    ! wait $! || return 0
    # Waiting brings neither rows nor a database that is missing.
    [ "$pause" != last ] && ! grep -q 'would be empty\|there is no database' /dev/termination-log || exit 1
    if_stopped "$(cat /dev/termination-log)"
    echo "Trying again in $pause s."
    sleep "$pause"
  done
}

run main
