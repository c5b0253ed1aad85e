# shellcheck disable=SC2154
# The server does the work, with its own login to the store. This file has the ways to ask for it.

# on_cluster prints the clause without which a backup would succeed, and hold one shard.
on_cluster() { [ -z "$CLUSTER" ] || printf " ON CLUSTER '%s'" "$CLUSTER"; }

# on_all_hosts SQL prints the statement with each ALL_HOSTS.<table> as that system table of every host.
on_all_hosts() {
  if [ -z "$CLUSTER" ]; then fill "$1" ALL_HOSTS system; else fill "$1" 'ALL_HOSTS[.]\([a-z]*\)' "clusterAllReplicas('$CLUSTER', system.\\1)"; fi
}

# in_bucket HOST WHAT SQL [ARGUMENT...] is `sql` for a query about the backup $name, or about the databases that it holds.
in_bucket() {
  sql "$@" --param_url="$URL" --param_name="$name" --param_base="$base" --param_databases="$DATABASES" --param_left_out="$NOT_DATABASES" ${NO_HIVE:+"$NO_HIVE"}
}

# in_hex spells its input so that it passes through SQL and the shell as it is.
in_hex() { od -An -v -tx1 | tr -d ' \n'; }

# lines prints $answer without the last line, which only keeps it from being empty.
lines() { printf '%s\n' "$answer" | sed '/^end$/d'; }

await_backup() {
  if_stopped "The backup did not finish in time, and goes on in the server. Raise timeout, and run pulumi up."
  unanswered=0 polls=0
  while :; do
    if ask "$HOST" "$SQL_TRANSFER_STATUS" --param_id="$name"; then
      unanswered=0
      case $answer in
      BACKUP_CREATED*) return ;;
      CREATING_BACKUP*) ;;
      LOST) fail "The backup was lost, as its server restarted." ;;
      *) fail "The backup failed: $(printf '%s\n' "$answer" | reason)" ;;
      esac
    else
      [ $((unanswered += 1)) -lt 60 ] || fail "The server stopped answering during the backup: $(reason <errors)"
    fi
    # A small one ends within seconds, so the first looks come sooner.
    if [ $((polls += 1)) -le 60 ] && [ "$unanswered" = 0 ]; then sleep 0.2; else sleep 1; fi
  done
}
