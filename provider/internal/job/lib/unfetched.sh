# shellcheck shell=sh disable=SC2154
# Needs change.sh.

# unfetched SOURCE HOST... writes the file `unfetched`, with each part that was inserted on SOURCE and that none of those hosts has.
unfetched() {
  unfetched_source=$1
  shift
  : >queues
  for fetcher; do
    sql "$fetcher" "list the tables of $fetcher" "$SQL_PULL"
    printf '%s\n' "$answer" >pull.sql
    apply "$fetcher" pull.sql || fail "Could not read from Keeper what $fetcher has yet to fetch: $(reason <errors)"
    sql "$fetcher" "read what $fetcher has yet to fetch" "$SQL_UNFETCHED" --param_source="$unfetched_source"
    printf '%s\n' "$answer" | sed '$d' | uniq >>queues
  done
  sort queues | uniq -c | sed -n "s/^ *$# //p" >unfetched
}

# some_of FILE prints its first lines as a list.
some_of() {
  printf %s "$(head -n 12 "$1" | sed '$!s/$/,/' | tr '\n' ' ' | sed 's/ $//')"
  [ "$(wc -l <"$1")" -le 12 ] || printf ' and %s more' $(($(wc -l <"$1") - 12))
}
