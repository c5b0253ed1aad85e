#!/bin/sh
# Gives each MergeTree table its Replicated engine. ClickHouse's own ways to do that lose parts that are byte for byte alike.
#
# A constraint that no row meets, the fence, stops inserts. The parts are then linked into a Replicated copy, and the two exchange names.
# Each step is planned from what the hosts have at that moment, so a run can follow one that was killed anywhere.
# shellcheck source-path=SCRIPTDIR
. ../lib/job.sh
. ../lib/client.sh
. ../lib/kubernetes.sh
. ../lib/hosts.sh
. ../lib/operator.sh
. ../lib/state.sh
. ../lib/change.sh
. ./survey.sh
. ./whole.sh
. ./keeper.sh

HOW_TO_LIFT='Inserts fail until pulumi up has passed. To allow them sooner, run ALTER TABLE … DROP CONSTRAINT pulumi_fence on each table that has it, and SYSTEM START MERGES.'
seed=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')

look() { survey "$SQL_QUOTING, $SQL_STEPS" --param_seed="$seed"; }

# must HOST WHAT SQL [ARGUMENT...] is `sql`, but keeps the line for the deadline, which says how to lift the fence.
must() {
  must_host=$1 must_what=$2
  shift 2
  ask "$must_host" "$@" || fail "replicateTables: could not $must_what on $must_host: $(reason <errors)"
}

# perform STEP WHAT runs the statements of one step on each host.
perform() {
  for host in $whole; do
    planned "$1" "$host" >step
    [ -s step ] || continue
    echo "$host: $2"
    [ -f "settings-$host" ] || { must "$host" 'read the settings' "$SQL_READ_SETTINGS" && printf '%s ' "$answer" >"settings-$host"; }
    cat "settings-$host" step >step.sql
    apply "$host" step.sql || fail "replicateTables: could not $2 on $host$(failed_table): $(reason <errors) Mend that, and run pulumi up."
  done
}

# Each statement starts with a comment that stands for its table, and the client repeats the one that failed.
failed_table() { planned title | sed -n "s/^$(grep -ao 'pulumi_convert_[0-9A-F]*' errors | tail -n 1) /, at /p" | head -n 1; }

# wait_or_fail REASON pauses a loop, or ends it at the deadline.
wait_or_fail() {
  ! time_is_up || fail "replicateTables: $1"
  sleep 1
}

# A copy would not carry a mutation on, so deleted rows would come back.
wait_for_mutations() {
  while refuse problem && has mutating; do
    wait_or_fail "$(planned mutating | head -n 1)"
    look
  done
}

wait_for_older_writes() {
  for host in $whole; do
    must "$host" 'read the time' "$SQL_READ_CLOCK"
    fenced_at=$answer
    while must "$host" 'list the inserts' "$SQL_OLDER_WRITE" --param_fenced_at="$fenced_at" && [ "$answer" != none ]; do
      wait_or_fail "the query $answer on $host is still writing. Wait for it or end it with KILL QUERY, and run pulumi up."
    done
  done
}

# fence ends with a plan that was made when nothing could write to the tables any more.
fence() {
  while :; do
    while has unfenced; do
      perform fence 'stop the inserts'
      look
      ! has unfenced || wait_or_fail "$(planned unfenced | head -n 1) has not taken its constraint on every host. Check that they reach Keeper."
    done
    wait_for_older_writes
    look
    wait_for_mutations
    has unfenced || return 0
  done
}

copy() {
  wait_for_keeper
  if has discard; then
    perform discard 'drop the copies of an earlier run'
    look
  fi
  wait_for_mutations
  fence
  perform create 'create the Replicated tables'
  look
  ! has unfenced || fence
  perform clear 'empty the new views'
  perform fill 'copy the parts'
  look
  refuse problem
  refuse uncopied
}

# finish drops whichever table of each pair is spare, and lets inserts in again.
finish() {
  look
  if has kept; then
    cp plan kept
  elif has discard || has drop; then
    perform discard 'drop the unfinished copies'
    perform drop 'drop the old tables'
    look
  fi
  for host in $whole; do must "$host" 'start the merges' "$SQL_START_MERGES"; done
  while has fenced; do
    perform lift 'allow inserts again'
    look
    ! has fenced || wait_or_fail "$(planned fenced | head -n 1) still refuses inserts on a host. Check that it reaches Keeper."
  done
}

# give_up follows a failure before the exchange. The tables still have their rows, so they are opened again.
give_up() {
  failure=$(cat /dev/termination-log)
  finish &
  if wait $!; then fail "$failure The tables take inserts again."; else fail "$failure $HOW_TO_LIFT"; fi
}

main() {
  is_due || return 0
  take_turn
  find_whole_hosts
  [ -n "$whole" ] || return 0
  look
  if has create; then
    if_stopped "replicateTables: the tables were not converted in time. Raise timeout. $HOW_TO_LIFT"
    has fenced || refuse problem
    copy &
    wait $! || give_up
    REMEDY=$HOW_TO_LIFT
    perform exchange 'exchange the tables'
    perform join 'exchange the empty tables'
  fi
  REMEDY=$HOW_TO_LIFT
  finish
  REMEDY=
  [ ! -f kept ] || { mv kept plan && refuse kept; }
  echo 'Each table that has a Replicated engine now uses it.'
}

run main
