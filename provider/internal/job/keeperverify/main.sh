#!/bin/sh
# Waits until every member has a role. Without a quorum, Keeper answers that it is not serving.
# shellcheck source-path=SCRIPTDIR
. ../lib/job.sh

REMEDY='See the events and the log of its pod, mend that, and run pulumi up.'

# state MEMBER. The image may have no nc. The operator's liveness probe relies on bash too.
state() {
  # shellcheck disable=SC2016
  timeout 5 bash -c 'exec 3<>"/dev/tcp/$0/2181" && printf srvr >&3 && cat <&3' "$1" 2>/dev/null || true
}

main() {
  deadline=$(($(date +%s) + TIMEOUT))
  # If the operator has given up, waiting is of no use. It may have recovered since Pulumi looked, so the members still get a chance.
  [ -z "$FAILURE" ] || deadline=$(($(date +%s) + 3))
  for member in $MEMBERS; do
    until state "$member" | grep '^Mode: '; do
      if [ "$(date +%s)" -ge "$deadline" ]; then
        [ -z "$FAILURE" ] || fail "The operator gave up, and Keeper member ${member%%-client.*} is not serving: $FAILURE."
        fail "After $TIMEOUT s, Keeper member ${member%%-client.*} is not serving."
      fi
      sleep 1
    done
  done
}

run main
