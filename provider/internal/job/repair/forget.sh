# shellcheck shell=sh disable=SC2154
# Takes the hosts that the cluster no longer has out of Keeper. DDL in a Replicated database would wait for them, and tables would keep their log for them.

# forget_in_shard HOST fails while Keeper holds a session of one of them.
# shellcheck disable=SC2046
forget_in_shard() {
  sql "$1" 'list the replicas that Keeper has' "$SQL_REMOVED" --param_prefix="$HOST_PREFIX" --param_shards="$SHARDS" --param_replicas="$REPLICAS"
  printf '%s\n' "$answer" | sed -n 's/^run //p' >plan.run
  : >plan.warn
  for removed in $(printf '%s\n' "$answer" | sed -n 's/^host //p'); do
    unfetched "$removed" "$1" $(peers_that_are "$1" whole)
    [ -s unfetched ] || continue
    ! has_volume "$removed" || fail "$removed was removed, and only its volume has $(some_of unfetched). Set replicas to $((${removed##*-} + 1)) until those are fetched." \
      "To give them up, delete the claim $CLAIM_NAME-$removed-0, and run pulumi up."
    echo "$removed went with its volume before another replica had fetched $(some_of unfetched), so insert those rows again." >>plan.warn
  done
  ! carry_out "$1" || return 0
  if time_is_up || ! grep -q 'is active\|it.s active' errors; then fail "Could not take a removed host out of Keeper: $(reason <errors)"; fi
  return 1
}

forget_removed_hosts() {
  for first_of_shard in $(hosts | grep -- '-0$'); do
    until forget_in_shard "$first_of_shard"; do sleep 2; done
  done
}
