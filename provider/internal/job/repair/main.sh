#!/bin/sh
# Makes every host whole while the operator applies this revision, and then takes the hosts that have gone out of Keeper.
# shellcheck source-path=SCRIPTDIR
. ../lib/job.sh
. ../lib/client.sh
. ../lib/hosts.sh
. ../lib/kubernetes.sh
. ../lib/put.sh
. ../lib/operator.sh
. ../lib/change.sh
. ../lib/state.sh
. ../lib/claims.sh
. ../lib/inventory.sh
. ../lib/unfetched.sh
. ../lib/warnings.sh
. ./survey.sh
. ./fill.sh
. ./forget.sh

main() {
  take_turn
  while :; do
    survey
    waiting='' is_filling=false
    for needy in $(hosts_that_are removed returned forgotten new empty); do tend "$needy"; done
    [ "$is_filling" = false ] || may_resume_until=$(($(date +%s) + 120))
    [ -z "$waiting" ] || ! time_is_up || fail "After $TIMEOUT s, $waiting"
    if operator_is_done; then
      down=$(hosts_that_are down | head -n 1)
      [ -n "$down$waiting" ] || break
      # The operator does not wait for hosts that all start at once.
      [ -z "$down" ] || ! time_is_up || fail "After $TIMEOUT s, $down does not answer: $(cat "why-$down")"
    fi
    [ -z "$waiting" ] || echo "$waiting"
    sleep 2
  done
  forget_removed_hosts
  echo 'Every host is whole.'
}

run main
