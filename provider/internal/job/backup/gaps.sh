# shellcheck disable=SC2154
# ClickHouse's BACKUP leaves some rows out, and says nothing. These functions get those rows into the backup, or add a line to the file `lacks`.
# They work on $chosen, the hosts that the backup is taken from.

# flush_buffers has Buffer and Distributed tables pass on the rows that they have acknowledged.
flush_buffers() {
  for host in $chosen; do
    in_bucket "$host" "list the buffers of $host" "$SQL_BUFFERS"
    lines >buffers
    while IFS=$(printf '\t') read -r statement shown; do
      with_users_settings ask "$host" "$statement; SELECT 'ok'" || echo "the rows that $shown has yet to pass on" >>lacks
    done <buffers
  done
}

# await_changes waits for mutations and lightweight updates to reach the parts. It forces none, as that would rewrite the user's parts.
# It leaves in $since the first second in which one may have begun unseen.
await_changes() {
  give_up=$(($(date +%s) + PATIENCE))
  while :; do
    since=$(date +%s)
    : >pending
    for host in $chosen; do
      in_bucket "$host" "list the unfinished changes of $host" "$SQL_PENDING"
      lines >>pending
    done
    [ -s pending ] && [ "$since" -lt "$give_up" ] || break
    echo "Waiting for $(head -n 1 pending)."
    sleep 2
  done
  cat pending >>lacks
}

# save_other_rows stores the rows of each table whose engine BACKUP passes over.
save_other_rows() {
  for host in $chosen; do
    numbers=${host#"${HOST%-*-*}"-}
    in_bucket "$host" "list the tables of $host" "$SQL_OTHER_ROWS" --param_host="$((${numbers%-*} + 1))-$((${numbers#*-} + 1))"
    lines >others
    while IFS=$(printf '\t') read -r file table shown; do
      if [ "$file" = - ]; then
        echo "$shown" >>lacks
      elif ! with_users_settings ask "$host" "$SQL_SAVE_ROWS $table; SELECT 'ok'" --param_url="$URL/$name/$file" ${NO_HIVE:+"$NO_HIVE"}; then
        # Any other error may pass, so it is worth another try.
        grep -q 'NOT_IMPLEMENTED\|UNSUPPORTED_JOIN_KEYS\|UNKNOWN_TABLE\|INCORRECT_DATA\|CANNOT_PARSE' errors || fail "Could not save $shown: $(reason <errors)"
        echo "$shown, which ClickHouse cannot read" >>lacks
      fi
    done <others
  done
}

# find_late_gaps compares the servers with the backup itself, as the tables may have changed while it was taken.
find_late_gaps() {
  in_bucket "$HOST" 'compare the backup with the tables' "$(on_all_hosts "$SQL_LATE_GAPS")" --param_since="$since" --skip_unavailable_shards="$skips"
  lines >>lacks
  case $SERIES in 24.[3-7]) return ;; esac
  for host in $chosen; do
    in_bucket "$host" "list the detached tables of $host" "$SQL_DETACHED"
    lines >detached
    while IFS=$(printf '\t') read -r table shown; do
      # 24.8 also lists each table that has been dropped since it started. Such a table has no definition any more.
      if ask "$host" "SHOW CREATE TABLE $table" || ! grep -q 'CANNOT_GET_CREATE_TABLE_QUERY\|UNKNOWN_TABLE' errors; then echo "$shown, which is detached" >>lacks; fi
    done <detached
  done
}
