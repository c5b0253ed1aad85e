# shellcheck shell=sh disable=SC2154
# Runs each statement once. The record is a view for each: creating one is a lock, it needs no disk, and the operator copies it to a new replica.
tries=0
until try_sql "CREATE DATABASE IF NOT EXISTS $RECORD ENGINE = Atomic"; do
  [ $((tries += 1)) -lt 20 ] || fail "Could not reach $HOST: $(reason <errors)"
  sleep 3
done
sql 'list the databases' "EXISTS DATABASE \`$DATABASE\`"
[ "$answer" = 1 ] || fail "database: does not exist. Add it to the cluster's databases, or create it with a ClickHouseSchema that this one depends on."
sql 'read the record' "SELECT name FROM system.tables WHERE database = '$RECORD'"
recorded=$answer
sql 'list the replicas' "SELECT host_name FROM system.clusters WHERE cluster = '$CLUSTER' AND shard_num = 1 AND host_name != '$HOST'"
peers=$answer

# claim INPUT ID waits while another Job is running the statement.
claim() {
  idle=0
  until try_sql "CREATE VIEW $RECORD.started_$2 AS SELECT 1"; do
    grep -q TABLE_ALREADY_EXISTS errors || fail "Could not record $1: $(reason <errors)"
    sql 'list the queries' "SELECT count() FROM system.processes WHERE query_id = '$2'"
    [ "$answer" != 0 ] || [ $((idle += 1)) -lt 5 ] ||
      fail "$1: was cut off, so it may or may not have run. If it has, remove it from the list. If not, add a comment to it."
    sleep 2
  done
}

# is_undone says whether the error in the file `errors` shows that a statement had no effect. With these codes it may have had one:
# the connection or Keeper was lost, the server was stopping, or the work is still queued.
is_undone() {
  case $(grep -o 'Code: [0-9]*' errors | head -n 1 | cut -c7-) in
  '' | 32 | 159 | 209 | 210 | 236 | 319 | 341 | 394 | 999) return 1 ;;
  esac
}

# run INPUT ID FILE
run() {
  claim "$1" "$2"
  sql 'read the record' "EXISTS TABLE $RECORD.done_$2"
  # An older client cancels a statement that is silent for receive_timeout, and reports success.
  if [ "$answer" = 0 ] && ! client "$HOST" --database "$DATABASE" --query_id "$2" --receive_timeout $((TIMEOUT * 2)) <"$3" >/dev/null; then
    message=$(reason <errors)
    ! is_undone || try_sql "DROP VIEW $RECORD.started_$2" || true
    fail "$1: $message"
  fi
  sql "record $1" "CREATE VIEW IF NOT EXISTS $RECORD.done_$2 AS SELECT 1"
  sql "record $1" "DROP VIEW $RECORD.started_$2"
  echo "$1 has run."
}

index=0
for file in /statements/*; do
  [ -f "$file" ] || break
  id=$({ echo "$DATABASE" && cat "$file"; } | sha256sum | cut -c1-32)
  printf '%s\n' "$recorded" | grep -qx "done_$id" || run "statements[$index]" "$id" "$file"
  echo "$id" >>ids
  index=$((index + 1))
done

# If the first host loses its volume, it gets the record back with its tables.
touch ids
for HOST in $peers; do
  sql "copy the record to $HOST" "CREATE DATABASE IF NOT EXISTS $RECORD ENGINE = Atomic"
  sql "copy the record to $HOST" "SELECT substring(name, 6) FROM system.tables WHERE database = '$RECORD' UNION ALL SELECT 'none'"
  printf '%s\n' "$answer" >copied
  for id in $(grep -vxFf copied ids | xargs); do sql "copy the record to $HOST" "CREATE VIEW IF NOT EXISTS $RECORD.done_$id AS SELECT 1"; done
done
echo "Every statement has run."
