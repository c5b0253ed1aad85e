#!/bin/sh
# Reports on Keeper's pods until the operator has completed this revision and every member is ready. It never fails.
# shellcheck source-path=SCRIPTDIR
. ../lib/job.sh
. ../lib/kubernetes.sh
. ../lib/put.sh
. ../lib/progress.sh
. ../lib/unbound.sh
. ./look.sh

# Pulumi waits first for the installation, and then for the Job that verifies it.
report() {
  if [ "$status" != Completed ] && [ "$status" != Skipped ]; then
    tell clickhouse-keeper.altinity.com/v1 ClickHouseKeeperInstallation "$NAME" "$uid" "$(summary)"
  elif items "pods?labelSelector=kubernetes-clickhouse/job-of=$NAME" "$SQL_VERIFYING_JOB" >job && read -r name uid <job; then
    tell batch/v1 Job "$name" "$uid" "$awaited"
  fi
}

# The operator takes more than a minute over members that get no volume, and nothing but the installation's status can end Pulumi's wait.
# The operator goes on regardless, and writes its own status when it is done.
end_wait_for_no_class() {
  [ -n "$NO_CLASS" ] && [ "$status" = InProgress ] && find_unbound "$awaited" "$members" "$CLAIM_PREFIX" '' || return 0
  ! api "$installation" "$SQL_END_WAIT" --param_task="$TASK_ID" --param_reason="$NO_CLASS $claim, in task $TASK_ID" >ended.json ||
    ! grep -q . ended.json || put "$installation/status" ended.json
}

main() {
  # If the installation does not have this revision for a minute, the update has failed or another has followed it.
  missed=0
  while [ "$(date +%s)" -lt "$deadline" ] && [ $((missed += 1)) -le 20 ]; do
    if look && [ "$status" != Superseded ]; then
      case $status$awaited in Completed | Skipped) return 0 ;; esac
      missed=0
      report
      end_wait_for_no_class
    fi
    sleep 3
  done
}

run main
