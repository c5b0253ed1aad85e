#!/bin/sh
# Runs each statement once. The database pulumi_schema has a view for each statement that has started or is done.
# A view suits that: creating one is a lock, it needs no disk, it is in every backup, and the operator copies it to a new replica.
# shellcheck source-path=SCRIPTDIR
. ../lib/job.sh
. ../lib/attached.sh
. ../lib/client.sh

UNSURE='so it is not run again. If it has done its work, remove it from the list. If not, undo what it did, and add a comment to it.'

# claim INPUT ID waits while another Job is running the statement.
claim() {
  idle=0
  until ask "$HOST" "$SQL_CLAIM" --param_view="started_$2"; do
    grep -q TABLE_ALREADY_EXISTS errors || fail "Could not record $1: $(reason <errors)"
    sql "$HOST" 'list the queries' "$SQL_IS_RUNNING" --param_id="$2"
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
  sql "$HOST" 'read the record' "$SQL_IS_DONE" --param_view="done_$2"
  if_stopped "$1: did not finish within timeout. Raise that. It may have had part of its effect, $UNSURE"
  # An older client cancels a statement that is silent for receive_timeout, and reports success.
  if [ "$answer" = 0 ] && ! with_users_settings client "$HOST" --database "$DATABASE" --query_id "$2" --receive_timeout $((TIMEOUT * 2)) <"$3" >/dev/null; then
    message=$(reason <errors)
    ! grep -q 'grant TABLE ENGINE ON' errors || message="$message On replicas, use a Replicated engine, or set allowUnreplicatedTables: true on the cluster."
    had_no_effect "$3" || fail "$1: $message It may have had part of its effect, $UNSURE"
    ask "$HOST" "$SQL_RELEASE" --param_view="started_$2" || true
    fail "$1: $message"
  fi
  sql "$HOST" "record $1" "$SQL_RECORD_DONE" --param_view="done_$2"
  sql "$HOST" "record $1" "$SQL_RELEASE" --param_view="started_$2"
  echo "$1 has run."
}

# run_statements writes the file `finished`, with the name of each statement's view.
run_statements() {
  index=0
  : >finished
  for file in /statements/*; do
    [ -f "$file" ] || break
    id=$({ echo "$DATABASE" && cat "$file"; } | sha256sum | cut -c1-32)
    grep -qx "done_$id" recorded || run_statement "statements[$index]" "$id" "$file"
    echo "done_$id" >>finished
    index=$((index + 1))
  done
}

# copy_record HOST. If the first host loses its volume, the operator gives it the record back with its tables.
copy_record() {
  sql "$1" "copy the record to $1" "$SQL_READ_RECORD"
  printf '%s\n' "$answer" >copied
  for view in $(grep -vxFf copied finished | xargs); do sql "$1" "copy the record to $1" "$SQL_RECORD_DONE" --param_view="$view"; done
}

main() {
  require_cluster
  tries=0
  until ask "$HOST" "$SQL_READ_RECORD"; do
    [ $((tries += 1)) -lt 20 ] || fail "Could not reach $HOST: $(reason <errors)"
    sleep 3
  done
  printf '%s\n' "$answer" >recorded
  sql "$HOST" 'list the databases' "$SQL_DATABASE_EXISTS" --param_name="$DATABASE"
  [ "$answer" = 1 ] || fail "database: does not exist. Add it to the cluster's databases, or create it with a ClickHouseSchema that this one depends on."
  sql "$HOST" 'list the replicas' "$SQL_PEERS" --param_cluster="$CLUSTER" --param_host="$HOST"
  peers=${answer#peers:}

  run_statements
  for peer in $peers; do copy_record "$peer"; done
  echo "Every statement has run."
}

run main
