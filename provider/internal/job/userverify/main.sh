#!/bin/sh
# Waits until every host has loaded this revision of the user. It cannot log in as that user, whose networks may shut it out.
# shellcheck source-path=SCRIPTDIR
. ../lib/job.sh
. ../lib/attached.sh
. ../lib/client.sh
. ../lib/kubernetes.sh
. ../lib/put.sh
. ../lib/progress.sh
. ../lib/hurry.sh
. ../lib/idle-filters.sh
. ../lib/warnings.sh

# is_loaded succeeds once there is nothing to wait for. Otherwise $problem says what there is.
is_loaded() {
  if ! api "/apis/clickhouse.altinity.com/v1/namespaces/$NAMESPACE/clickhouseinstallations/$NAME" "$SQL_INSTALLATION" >state || ! read -r status hosts <state; then
    problem="the Kubernetes API cannot be read: $(api_failure)"
    return 1
  fi
  [ "$status" != Stopped ] || return 0
  problem='the operator lists no host'
  [ -n "$hosts" ] || return 1
  for host in $hosts; do
    [ ! -e "has.$host" ] || continue
    if ! ask "$host" "$SQL_HAS_USER" --param_profile_name="$OWNER_PROFILE" --param_task="$TASK_ID"; then
      problem="${host%%.*} does not answer: $(reason <errors)"
      return 1
    fi
    problem="${host%%.*} has not loaded the user. Check that an operator is running"
    [ "$answer" = ok ] || { hurry "$host" && return 1; }
    touch "has.$host"
    status=InProgress # the status was read before this host had the user, so it is read again
  done
  # If the user were removed before the operator is done, it would see the spec that it last completed, and leave the user in.
  problem='the operator is still at work on the cluster. Run pulumi up again, or raise timeout'
  [ "$status" != InProgress ]
}

main() {
  require_cluster
  deadline=$(($(date +%s) + TIMEOUT)) rounds=0
  until is_loaded; do
    [ "$(date +%s)" -lt "$deadline" ] || fail "After $TIMEOUT s, $problem."
    [ $((rounds += 1)) -lt 10 ] || progress "$problem."
    sleep 1
  done
  echo "No running host is without the user."
  [ -n "$FILTERED_USERS" ] && [ "$status" != Stopped ] || return 0
  : >warnings
  # shellcheck disable=SC2086
  warn_about_filters $hosts
  update_warnings shown warnings
}

run main
