#!/bin/sh
# Reports on Keeper's pods until the operator has completed this revision and every member is ready. It never fails.
# shellcheck source-path=SCRIPTDIR
. ../lib/job.sh
. ../lib/kubernetes.sh
. ../lib/put.sh
. ../lib/progress.sh
. ./look.sh

# Pulumi waits first for the installation, and then for the Job that verifies it.
report() {
  if [ "$status" != Completed ]; then
    tell clickhouse-keeper.altinity.com/v1 ClickHouseKeeperInstallation "$NAME" "$uid" "$(summary)"
  elif items "pods?labelSelector=kubernetes-clickhouse/job-of=$NAME" "$SQL_VERIFYING_JOB" >job && read -r name uid <job; then
    tell batch/v1 Job "$name" "$uid" "$awaited"
  fi
}

main() {
  # If the installation does not have this revision for a minute, the update has failed or another has followed it.
  missed=0
  while [ "$(date +%s)" -lt "$deadline" ] && [ $((missed += 1)) -le 20 ]; do
    if look && [ "$status" != Superseded ]; then
      [ "$status$awaited" != Completed ] || return 0
      missed=0
      report
    fi
    sleep 3
  done
}

run main
