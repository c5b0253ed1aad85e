#!/bin/sh
# Waits until the operator has completed this revision of Keeper, and no member's pod is waiting.
# shellcheck source-path=SCRIPTDIR
. ../lib/job.sh
. ../lib/kubernetes.sh
. ../lib/put.sh
. ../lib/progress.sh
. ../lib/unbound.sh
. ./look.sh

not_serving() { echo "Keeper member ${awaited%% *} is not serving: it ${awaited#* }"; }

# is_stuck succeeds once a member has waited 15 s for the same thing. One that is only starting or stopping gets as long as the members do.
is_stuck() {
  [ "$status $awaited" = "${last_seen:-}" ] || last_seen="$status $awaited" seen_since=$(date +%s)
  case ${awaited#* } in
  '') return 1 ;;
  'is '*) patience=$MEMBER_WAIT ;;
  *) patience=15 ;;
  esac
  [ "$(date +%s)" -ge $((seen_since + patience)) ] || [ "$(date +%s)" -ge "$deadline" ]
}

fail_if_hopeless() {
  [ "$status" != Superseded ] || fail 'A later update has changed Keeper. Run pulumi up again.'
  fail_if_unbound "$awaited" "$members" "$CLAIM_PREFIX" "$CLASS_INPUT"
  # The operator tries again by itself, so unless a member is stuck it may yet complete.
  ! is_stuck || [ "$status" != Aborted ] || fail "The operator gave up, and $(not_serving). See the events and the log of its pod, mend that, and run pulumi up."
  # The operator soon goes over a skipped revision by itself, but only if that changes the members' pods.
  [ "$status" != Skipped ] || [ "$(date +%s)" -lt "${start_due:=$(($(date +%s) + START_WAIT))}" ] ||
    fail 'The operator has not applied this change of Keeper, which came while it was at work on an earlier one.' \
      'Undo the edit of Keeper, run pulumi up, and then make the edit again.'
  [ "$status" != Completed ] || [ "$(date +%s)" -lt "${members_due:=$(($(date +%s) + MEMBER_WAIT))}" ] || fail "After $MEMBER_WAIT s, $(not_serving)"
  [ "$(date +%s)" -lt "$deadline" ] || fail "Keeper is not ready after $TIMEOUT s. $(summary)"
}

# The hosts of a new cluster start while Keeper does, and no other Job looks at them yet. This sets $hindered if something keeps one from starting.
look_at_servers() {
  servers="labelSelector=clickhouse.altinity.com/chi=$NAME"
  hindered=$(items "pods?$servers" "$SQL_HINT_WAITING" | grep -v '^[^ ]* is \(starting\|stopping\)') || hindered=
  [ -z "$CLASSLESS_SERVER_CLAIMS" ] || ! find_unbound "$hindered" "$servers" "$CLASSLESS_SERVER_CLAIMS" '' || fail_for_no_class storage.storageClassName
}

main() {
  unreadable=0
  while :; do
    if look; then
      [ "$status$awaited" != Completed ] || break
      unreadable=0
      fail_if_hopeless
      look_at_servers
      progress "${hindered:+${hindered%.}. }$(summary)"
    else
      [ $((unreadable += 1)) -lt 30 ] || fail "This Job cannot read the Kubernetes API: $(api_failure)"
    fi
    sleep 2
  done
  echo 'The operator has completed Keeper.'
}

run main
