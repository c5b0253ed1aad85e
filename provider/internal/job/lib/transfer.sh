# shellcheck shell=sh disable=SC2154
# What backup and restore share. The server does the work, with its own login to the store. It needs client.sh and the settings lib.Transfer.

# on_cluster prints the clause without which a backup would succeed, and hold one shard.
on_cluster() { [ -z "$CLUSTER" ] || printf " ON CLUSTER '%s'" "$CLUSTER"; }

# on_all_hosts SQL prints the statement with ALL_TABLES as the tables of every host.
on_all_hosts() {
  if [ -z "$CLUSTER" ]; then fill "$1" ALL_TABLES system.tables; else fill "$1" ALL_TABLES "clusterAllReplicas('$CLUSTER', system.tables)"; fi
}

# count_rows DATABASES [1] leaves in $answer the rows that those databases hold on all hosts. With none, it counts all of the user's.
# With 1, it passes over hosts that do not answer.
count_rows() {
  sql "$HOST" 'count the rows' "$(on_all_hosts "$SQL_COUNT_ROWS")" --param_databases="$1" --param_left_out="$NOT_DATABASES" --skip_unavailable_shards="${2:-0}"
}

# each FORMAT NAMES joins the names, each in that format, with commas.
each() {
  # shellcheck disable=SC2059,SC2086
  printf "$1, " $2 | sed 's/, $//'
}

# The tables through which ClickHouse backs up functions, and the users and the like that were made by SQL.
# shellcheck disable=SC2034
MADE_BY_SQL="$(each 'TABLE system.%s' 'functions users roles row_policies quotas settings_profiles'),"

# scope [TABLES] prints what follows BACKUP or RESTORE. Those statements take no query parameters.
# TABLES are left out. Each line has a database as in a URL, and the table as SQL with no space in it.
# shellcheck disable=SC2120
scope() {
  if [ -z "$DATABASES" ]; then
    printf 'ALL EXCEPT DATABASES %s' "$(each "\`%s\`" "$NOT_DATABASES")"
    [ -z "${1:-}" ] || printf ' EXCEPT TABLES %s' "$(printf '%s\n' "$1" | cut -d' ' -f2 | paste -sd, -)"
  fi
  comma=
  for database in $DATABASES; do
    printf %s "${comma}DATABASE \`$database\`"
    printf '%s\n' "${1:-}" | sed -n "s/^$database //p" | paste -sd, - | sed -n 's/^./ EXCEPT TABLES &/p' | tr -d '\n'
    comma=', '
  done
  on_cluster
}

# await WHAT ID waits for a backup or restore that runs in the server.
await() {
  if_stopped "The $1 did not finish in time, and goes on in the server. Raise timeout, and run pulumi up."
  unanswered=0 polls=0
  while :; do
    if ask "$HOST" "$SQL_TRANSFER_STATUS" --param_id="$2"; then
      unanswered=0
      case $answer in
      BACKUP_CREATED* | RESTORED*) return ;;
      CREATING_BACKUP* | RESTORING*) ;;
      LOST) fail "The $1 was lost, as its server restarted." ;;
      *) fail "The $1 failed: $(printf '%s\n' "$answer" | reason)" ;;
      esac
    else
      [ $((unanswered += 1)) -lt 60 ] || fail "The server stopped answering during the $1: $(reason <errors)"
    fi
    # A small one ends within seconds, so the first looks come sooner.
    if [ $((polls += 1)) -le 30 ] && [ "$unanswered" = 0 ]; then sleep 0.2; else sleep 1; fi
  done
}
