# shellcheck shell=sh
# Waits until the operator has completed this revision.

wait_for_operator() {
  round=0 unreadable=0
  while :; do
    api "/apis/clickhouse.altinity.com/v1/namespaces/$NAMESPACE/clickhouseinstallations/$NAME" "$SQL_INSTALLATION" \
      --param_task="$TASK_ID" >installation || : >installation
    if read -r status error <installation; then unreadable=0; else status=Unreadable unreadable=$((unreadable + 1)); fi
    case $status in
    Completed) return ;;
    Aborted)
      cause=$(obstacle)
      fail "The operator gave up: ${cause:-$error} Once that is mended, run pulumi up, with a new reconcileId if the cause was not in the inputs."
      ;;
    Unreadable) if [ "$unreadable" -ge 30 ] || time_is_up; then fail "The verify Job cannot read the Kubernetes API: $(api_failure)"; fi ;;
    Unseen) ! time_is_up || fail "No operator took up this change in $TIMEOUT s. Check that one is running, and watches namespace $NAMESPACE." ;;
    *)
      ! time_is_up || fail "Not ready after $TIMEOUT s. $(obstacle | grep . || echo 'If the operator is still at work, raise timeout.')"
      [ $((round % 3)) -ne 0 ] || fail_on_crash
      round=$((round + 1))
      ;;
    esac
    echo "The installation is $status."
    sleep 2
  done
}
