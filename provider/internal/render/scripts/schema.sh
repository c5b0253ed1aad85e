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

UNSURE='so it is not run again. If it has done its work, remove it from the list. If not, undo what it did, and add a comment to it.'

# claim INPUT ID waits while another Job is running the statement.
claim() {
  idle=0
  until try_sql "CREATE VIEW $RECORD.started_$2 AS SELECT 1"; do
    grep -q TABLE_ALREADY_EXISTS errors || fail "Could not record $1: $(reason <errors)"
    sql 'list the queries' "SELECT count() FROM system.processes WHERE query_id = '$2'"
    [ "$answer" != 0 ] || [ $((idle += 1)) -lt 5 ] || fail "$1: was cut off or failed midway in an earlier update, $UNSURE"
    if_stopped "$1: is still running from an earlier update. Run pulumi up once it is done."
    sleep 2
  done
}

# had_no_effect FILE says whether the error in the file `errors` proves that the statement in FILE has changed nothing.
had_no_effect() {
  # The client runs each of several statements. And these errors come from a view, a running query or another host, when work has begun.
  ! grep -q ';' "$1" && ! grep -qi 'while pushing to view\|while executing\|There was an error on\|Received from.*Received from' errors || return 1
  # With these the server has turned the statement down: a syntax error, a wrong name or type, no right to do it, no Keeper, or too many queries.
  case $(grep -o '([A-Z_]\{8,\})' errors | head -n 1 | tr -d '()') in
  SYNTAX_ERROR | UNKNOWN_TABLE | UNKNOWN_DATABASE | UNKNOWN_IDENTIFIER | UNKNOWN_FUNCTION | UNKNOWN_TYPE | UNKNOWN_STORAGE | UNKNOWN_SETTING | \
    UNKNOWN_POLICY | UNKNOWN_DISK | UNKNOWN_USER | UNKNOWN_ROLE | CLUSTER_DOESNT_EXIST | NAMED_COLLECTION_DOESNT_EXIST | NO_SUCH_COLUMN_IN_TABLE | \
    TABLE_ALREADY_EXISTS | DATABASE_ALREADY_EXISTS | DUPLICATE_COLUMN | NUMBER_OF_COLUMNS_DOESNT_MATCH | SUPPORT_IS_DISABLED | \
    SUSPICIOUS_TYPE_FOR_LOW_CARDINALITY | ACCESS_DENIED | AUTHENTICATION_FAILED | READONLY | NO_ZOOKEEPER | NO_ELEMENTS_IN_CONFIG | TOO_MANY_SIMULTANEOUS_QUERIES) ;;
  *) return 1 ;;
  esac
}

# run_statement INPUT ID FILE
run_statement() {
  claim "$1" "$2"
  sql 'read the record' "EXISTS TABLE $RECORD.done_$2"
  if_stopped "$1: did not finish within timeout. Raise that. It may have had part of its effect, $UNSURE"
  # An older client cancels a statement that is silent for receive_timeout, and reports success.
  if [ "$answer" = 0 ] && ! client "$HOST" --database "$DATABASE" --query_id "$2" --receive_timeout $((TIMEOUT * 2)) <"$3" >/dev/null; then
    message=$(reason <errors)
    had_no_effect "$3" || fail "$1: $message It may have had part of its effect, $UNSURE"
    try_sql "DROP VIEW $RECORD.started_$2" || true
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
  printf '%s\n' "$recorded" | grep -qx "done_$id" || run_statement "statements[$index]" "$id" "$file"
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
