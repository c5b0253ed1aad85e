# shellcheck shell=sh
# Follows the operator's work on this revision. It needs kubernetes.sh, hosts.sh, pods.sh, progress.sh and the settings lib.Rollout.
deadline=$(($(date +%s) + TIMEOUT)) round=0 unreadable=0
# The operator gives up on a host that is not ready in time, and goes on by itself once it is. Until this time, that is no failure.
may_resume_until=0

time_is_up() { [ "$(date +%s)" -ge "$deadline" ]; }

# operator_is_done looks once. It ends the Job if waiting is of no use.
operator_is_done() {
  api "/apis/clickhouse.altinity.com/v1/namespaces/$NAMESPACE/clickhouseinstallations/$NAME" "$SQL_INSTALLATION" \
    --param_task="$TASK_ID" >installation || : >installation
  if read -r status error <installation; then unreadable=0; else status=Unreadable unreadable=$((unreadable + 1)); fi
  [ "$status" != Aborted ] || [ "$(date +%s)" -ge "$may_resume_until" ] || status=Interrupted
  case $status in
  Completed) return 0 ;;
  Superseded) fail 'A later update has changed the installation. Run pulumi up again.' ;;
  Aborted)
    cause=$(obstacle)
    fail "The operator gave up: ${cause:-$error} Once that is mended, run pulumi up, with a new reconcileId if the cause was not in the inputs."
    ;;
  Unreadable) if [ "$unreadable" -ge 30 ] || time_is_up; then fail "This Job cannot read the Kubernetes API: $(api_failure)"; fi ;;
  Unseen)
    ! time_is_up || fail "No operator took up this change in $TIMEOUT s. Check that one is running, and watches namespace $NAMESPACE."
    progress 'The operator has not taken up this change yet.'
    ;;
  *)
    ! time_is_up || fail "Not ready after $TIMEOUT s. $(obstacle | grep . || echo 'If the operator is still at work, raise timeout.')"
    [ $((round % 3)) -ne 0 ] || fail_on_crash
    report_wait "The operator is at work. $(cut -f3,4 pods | grep -cx '1.1') of $((SHARDS * REPLICAS)) hosts run the pod of this update."
    round=$((round + 1))
    ;;
  esac
  echo "The installation is $status."
  return 1
}

# Most changes take the operator a few seconds, so the first looks come quickly.
wait_for_operator() { until operator_is_done; do if [ "$round" -lt 40 ]; then sleep 0.5; else sleep 2; fi; done; }
