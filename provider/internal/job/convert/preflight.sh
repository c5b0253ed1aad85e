#!/bin/sh
# Finds what would stop the conversion, while nothing has changed yet. It only reads.
# shellcheck source-path=SCRIPTDIR
. ../lib/job.sh
. ../lib/client.sh
. ../lib/live.sh
. ../lib/state.sh
. ./survey.sh

main() {
  is_due || return 0
  whole=
  for host in $(live_hosts); do
    read_state "$host" || fail "replicateTables: $host does not answer, and may hold the only rows of a table: $(reason <errors)" \
      "Resume a paused cluster first. If that host has lost its volume, run pulumi up without replicateTables first, which refills it."
    [ "$answer" != whole ] || whole="$whole $host"
  done
  [ -n "$whole" ] || return 0
  survey "SELECT 'surveyed'"
  refuse problem
  if has left && [ "$(live_hosts | wc -l)" -eq 1 ] && [ "$REPLICAS" -gt 1 ] && [ "$MAY_LEAVE_ROWS" = false ]; then
    fail "replicateTables: cannot replicate $(planned left | head -n 5 | paste -sd, - | sed 's/),/), /g'), whose rows would stay on the first host alone." \
      "Move them to a MergeTree table, or add allowChanges: [\"$TOKEN\"]."
  fi
  echo 'The tables can be converted.'
}

run main
