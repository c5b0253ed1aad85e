# shellcheck shell=sh
# Follows the operator's work on this revision. It needs kubernetes.sh and the settings lib.Rollout.
# The plugin watches the pods meanwhile, and says what they wait for.
deadline=$(($(date +%s) + TIMEOUT)) unreadable=0
# The operator gives up on a host that is not ready in time, and goes on by itself once it is. Until this time, that is no failure.
may_resume_until=0

time_is_up() { [ "$(date +%s)" -ge "$deadline" ]; }

# operator_is_done looks once. It ends the Job if waiting is of no use.
operator_is_done() {
  # The plugin annotates this pod when the update has failed. A Job that went on waiting would hold up those of the next update.
  ! grep -qs abandoned /pod/annotations || fail 'The update has failed elsewhere, so this Job has stopped waiting. Run pulumi up.'
  api "/apis/clickhouse.altinity.com/v1/namespaces/$NAMESPACE/clickhouseinstallations/$NAME" "$SQL_INSTALLATION" \
    --param_task="$TASK_ID" >installation || : >installation
  if read -r status error <installation; then unreadable=0; else status=Unreadable unreadable=$((unreadable + 1)); fi
  [ "$status" != Aborted ] || [ "$(date +%s)" -ge "$may_resume_until" ] || status=Interrupted
  case $status in
  Completed) return 0 ;;
  Superseded) fail 'A later update has changed the installation. Run pulumi up again.' ;;
  Aborted) fail "The operator gave up: $error Once that is mended, run pulumi up, with a new reconcileId if the cause was not in the inputs." ;;
  Unreadable) if [ "$unreadable" -ge 30 ] || time_is_up; then fail "This Job cannot read the Kubernetes API: $(api_failure)"; fi ;;
  *) ! time_is_up || fail "After $TIMEOUT s, the operator has not completed this change." ;;
  esac
  echo "The installation is $status."
  return 1
}
