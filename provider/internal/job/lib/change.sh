# shellcheck shell=sh disable=SC2034,SC3028
# For a Job that changes tables. It needs client.sh, kubernetes.sh and the settings NAME and TIMEOUT.

# take_turn waits until no earlier Job of that kind is left. One goes on in Kubernetes when its `pulumi up` is killed.
take_turn() {
  until earlier=$(items "pods?labelSelector=kubernetes-clickhouse/changes-data=$NAME" "$SQL_EARLIER_POD" --param_pod="$HOSTNAME") && [ "$earlier" = none ]; do
    [ -n "$earlier" ] || [ $((unanswered = ${unanswered:-0} + 1)) -lt 30 ] || fail "This Job cannot read the Kubernetes API: $(api_failure)"
    if_stopped "The pod $earlier of an earlier update is still at work. Run pulumi up once it has ended."
    sleep 2
  done
}

# apply HOST FILE runs the statements in FILE, one on each line, until one fails. The file `errors` then says why.
# A query writes such a file, so that no name passes through the shell. $SQL_QUOTING starts that query.
apply() {
  { cat "$2" && echo "SELECT 'ok';"; } >statements.sql
  answer=$(with_users_settings client "$1" --receive_timeout $((TIMEOUT + 60)) --queries-file statements.sql </dev/null) || return
  [ "$(printf '%s\n' "$answer" | tail -n 1)" = ok ] || { echo 'its answer is empty' >errors && return 1; }
}
