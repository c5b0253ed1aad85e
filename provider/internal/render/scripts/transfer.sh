# shellcheck shell=sh disable=SC2034,SC2154
# What backup and restore share. The server does the work, with its own login to the store.

# On one host alone, a backup would succeed and hold one shard.
ON_CLUSTER=${CLUSTER:+" ON CLUSTER '$CLUSTER'"}
TABLES=system.tables
[ -z "$CLUSTER" ] || TABLES="clusterAllReplicas('$CLUSTER', system.tables)"

# each FORMAT NAMES joins the names, each in that format, with commas.
each() {
  # shellcheck disable=SC2059,SC2086
  printf "$1, " $2 | sed 's/, $//'
}

# count_rows [NAMES] leaves in $answer the rows that those databases, or all of the user's, hold on all hosts.
count_rows() {
  sql 'count the rows' "SELECT ifNull(sum(total_rows), 0) FROM $TABLES
    WHERE database NOT IN ($(each "'%s'" "$NOT_DATABASES")) ${1:+AND database IN ($(each "'%s'" "$1"))}"
}

# What follows BACKUP or RESTORE.
scope() {
  if [ -n "$DATABASES" ]; then each "DATABASE \`%s\`" "$DATABASES"; else printf 'ALL EXCEPT DATABASES %s' "$(each "\`%s\`" "$NOT_DATABASES")"; fi
  printf %s "$ON_CLUSTER"
}

# await WHAT ID waits for a backup or restore that runs in the server.
await() {
  if_stopped "The $1 did not finish in time, and goes on in the server. Raise timeout, and run pulumi up."
  unanswered=0
  while :; do
    if state=$(try_sql "SELECT concat(toString(status), ' ', error) FROM system.backups WHERE id = '$2'"); then
      unanswered=0
      case $state in
      BACKUP_CREATED* | RESTORED*) return ;;
      CREATING_BACKUP* | RESTORING*) ;;
      '') fail "The $1 was lost, as its server restarted." ;;
      *) fail "The $1 failed: $(printf '%s\n' "$state" | reason)" ;;
      esac
    else
      [ $((unanswered += 1)) -lt 60 ] || fail "The server stopped answering during the $1: $(reason <errors)"
    fi
    sleep 1
  done
}
