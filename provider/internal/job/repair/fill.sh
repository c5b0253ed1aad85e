# shellcheck shell=sh disable=SC2154,SC2034
# Gives one host the tables of another. Each step compares the two anew, so a Job that is killed leaves nothing to undo.

# look HOST SOURCE writes their inventories, with the passwords in their definitions.
look() {
  for pair in "$1:ours" "$2:theirs"; do
    inventory "${pair%:*}" "${pair#*:}" --format_display_secrets_in_show_and_select 1 || fail "Could not list the tables of ${pair%:*}: $(reason <errors)"
  done
}

# plan HOST SQL runs SQL there, over the tables `ours` and `theirs`. Each line of its answer starts with a word, and goes to the file plan.<word>.
plan() {
  sql "$1" "plan the repair of $1" "$2" --param_databases_path="$DATABASES_PATH" --param_databases="$DATABASES" --param_host="$1" \
    --param_state="$state" --param_is_peer="$is_peer" \
    --external --file ours --name ours --format JSONCompactEachRow --structure "$INVENTORY" \
    --external --file theirs --name theirs --format JSONCompactEachRow --structure "$INVENTORY"
  for word in stop warn run; do printf '%s\n' "$answer" | sed -n "s/^$word //p" >"plan.$word"; done
  [ ! -s plan.stop ] || fail "$(head -n 1 plan.stop)"
}

# carry_out HOST keeps the warnings first, as the statements remove what they are about.
carry_out() {
  [ ! -s plan.warn ] || add_warnings plan.warn
  [ ! -s plan.run ] || apply "$1" plan.run
}

# clear_records HOST SOURCE drops what Keeper still has of the host's lost volume. It fails while the old server's session lasts.
# shellcheck disable=SC2046
clear_records() {
  if [ -s plan.run ] && [ "$is_peer" = 1 ]; then
    unfetched "$1" $(peers_that_are "$1" whole)
    cat unfetched
    [ ! -s unfetched ] || echo "$1 lost its volume before another replica had fetched $(some_of unfetched), so insert those rows again." >>plan.warn
  fi
  ! carry_out "$1" || return 0
  grep -q 'is active\|it.s active' errors || fail "Could not drop from Keeper what $1 had on its old volume: $(reason <errors)"
  return 1
}

# copy_schema HOST SOURCE goes on while it gets somewhere, as a view may need a table that comes after it.
copy_schema() {
  left=-1
  while look "$1" "$2" && plan "$1" "$SQL_CREATE" && [ "$(wc -l <plan.run)" != "$left" ]; do
    left=$(wc -l <plan.run)
    [ "$(grep -vc '^SET ' plan.run)" != 0 ] || return 0
    echo "SELECT 'ok';" >>plan.run
    [ "$(with_users_settings client "$1" --ignore-error --queries-file plan.run </dev/null || true)" = ok ] || fail "Could not create the tables of $1: $(reason <errors)"
  done
  # Whatever else is left is not replicated, and the comparison warns of it.
  grep '^SET \|^CREATE .*ENGINE = Replicated' plan.run >replicated.sql || true
  first=$(grep -vm1 '^SET ' replicated.sql | sed 's/^CREATE [A-Z ]*//; s/ \(UUID\|ENGINE\|(\).*//')
  [ -z "$first" ] || apply "$1" replicated.sql ||
    fail "Could not create $first on $1 as $2 has it: $(reason <errors) Make it on $1 by hand, or mend or drop it on $2, and run pulumi up."
}

# has_caught_up HOST SOURCE. What the source has not fetched either is not waited for: a part that is lost never comes.
has_caught_up() {
  sql "$1" "read what $1 lacks" "$SQL_STARTED"
  if [ "$answer" != ok ]; then
    [ "$answer" = "$(cat "stuck-$1" 2>/dev/null)" ] || { echo "$answer" >"stuck-$1" && date +%s >"since-$1"; }
    if [ "$(date +%s)" -gt $(($(cat "since-$1") + 180)) ]; then
      sql "$1" "read the errors of $1" "$SQL_LAST_ERROR"
      fail "$1 $(cat "stuck-$1"). Its last error: $(echo "$answer" | reason) Mend or drop that table on $2, and run pulumi up."
    fi
    waiting="$1 $answer."
    return 1
  fi
  # Rows that are inserted from now on replicate as on any host.
  [ -f "cutoff-$1" ] || { sql "$1" "read the time on $1" "$SQL_NOW" && echo "$answer" >"cutoff-$1"; }
  for pair in "$2:theirs" "$1:ours"; do
    sql "${pair%:*}" "read the queue of ${pair%:*}" "$SQL_QUEUE" --param_cutoff="$(cat "cutoff-$1")"
    printf '%s\n' "$answer" | sort -u >"queue.${pair#*:}"
  done
  comm -23 queue.ours queue.theirs >behind
  [ -s behind ] || return 0
  waiting="$1 has yet to fetch $(some_of behind). If it is still at work, raise timeout; system.replication_queue says why if it is not."
  return 1
}

# fill_host HOST STATE SOURCE. The source is the host itself if no other has tables.
fill_host() {
  state=$2 is_peer=0
  [ "$1" = "$3" ] || [ "${1%-*}" != "${3%-*}" ] || is_peer=1
  if [ ! -e "copied-$1" ]; then
    look "$1" "$3"
    case $state in
    forgotten | removed | returned)
      # This comes first, as the plan may ask the user to drop the database by which the host is known to be behind.
      [ "$state" != forgotten ] || write_state "$1" returned
      plan "$1" "$SQL_SET_ASIDE"
      carry_out "$1" || fail "Could not clear what $1 has from before it was away: $(reason <errors) To start it afresh, delete the claim $CLAIM_NAME-$1-0 and its pod."
      look "$1" "$3"
      ;;
    esac
    plan "$1" "$SQL_STALE_RECORDS"
    case $state in
    empty | unused)
      [ -s plan.run ] || { now_is "$1" whole && touch "filled-$1" && return; }
      write_state "$1" new
      ;;
    esac
    clear_records "$1" "$3" || { waiting="Keeper still holds a session of the server that $1 was." is_filling=true && return; }
    copy_schema "$1" "$3"
    touch "copied-$1"
  fi
  # A table may have been made while the host was fetching.
  if has_caught_up "$1" "$3" && { [ -e "again-$1" ] || { copy_schema "$1" "$3" && rm "cutoff-$1" && touch "again-$1" && has_caught_up "$1" "$3"; }; }; then
    make_whole "$1"
    rm "copied-$1" "again-$1" "cutoff-$1"
  fi
  is_filling=true
}
