#!/bin/sh
# Waits until the operator has completed this revision, and then until every host has it in effect.
# shellcheck source-path=SCRIPTDIR
. ../lib/job.sh
. ../lib/client.sh
. ../lib/hosts.sh
. ../lib/kubernetes.sh
. ../lib/put.sh
. ../lib/progress.sh
. ../lib/hurry.sh
. ../lib/store.sh
. ../lib/pods.sh
. ../lib/operator.sh
. ./pods.sh
. ./volumes.sh
. ./hosts.sh

main() {
  wait_for_operator
  if [ "$PAUSED" = true ]; then
    wait_for_no_pods
    return
  fi
  wait_for_new_pods
  # A full volume takes no write until it has grown.
  wait_for_volumes
  for host in $(hosts); do
    wait_for "$host" host_is_well
    check_writes "$host"
  done
  wait_for_ready_pods
  wait_for "$SERVICE" has_configuration
}

run main
