# shellcheck disable=SC2034,SC2154
# Finds the hosts that a backup can be taken from. ClickHouse takes it from all replicas, or from the one with the same number in every shard.

# look_at HOST leaves ok, behind or away in $answer. A host that is still being filled counts as away.
look_at() {
  if_stopped "$1 did not answer in time. Check that the servers answer, or raise timeout."
  if ! ask "$1" "$SQL_READ_STATE"; then
    why="$1 does not answer: $(reason <errors)" answer=away
    return
  fi
  answering="$answering $1"
  if [ "$answer" != whole ]; then
    why="$1 is not filled. Run pulumi up." answer=away
    return
  fi
  sql "$1" "ask $1 how far behind it is" "$SQL_LAG" --param_seconds="${LAG:-60}"
}

# choose_replicas leaves the hosts that answer in $answering, and those to back up in $chosen.
# If one is away, it sets $HOST, $settings and $skips for a backup of one replica.
choose_replicas() {
  answering=$HOST chosen=$HOST skips=0
  [ -n "$CLUSTER" ] || return 0
  answering='' why='' fit='' prefix=${HOST%0-0}
  for replica in $(seq 0 $((REPLICAS - 1))); do
    is_fit=true
    for shard in $(seq 0 $((SHARDS - 1))); do
      look_at "$prefix$shard-$replica"
      [ "$answer" = ok ] || is_fit=false
    done
    [ "$is_fit" = false ] || fit=${fit:-$replica}
  done
  # Together the replicas have every part, however far behind each is.
  chosen=$answering
  [ -n "$why" ] || return 0
  [ -n "$fit" ] || fail "No replica is up and has caught up in every shard, so a backup would lack rows. $why"
  echo "$why"
  HOST=${prefix}0-$fit settings=", replica_num = $((fit + 1))" skips=1
  chosen=$(seq 0 $((SHARDS - 1)) | sed "s/.*/$prefix&-$fit/")
  echo "the unreplicated tables of all but replica $fit" >>lacks
}
