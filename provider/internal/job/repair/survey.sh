# shellcheck shell=sh disable=SC2154,SC2034
# Finds out which hosts need filling, and from which.

# examine HOST leaves whole, empty or forgotten in $answer. It fails if the host cannot tell yet.
examine() {
  if ask "$1" "$SQL_EXAMINE" --receive_timeout 30; then
    examined=${answer% if-listed}
    echo 'its tables are starting, or it cannot reach Keeper.' >errors
    case $answer in
    whole | empty) return ;;
    *if-listed) ! ask "$1" "$SQL_FORGOTTEN" --receive_timeout 30 || { if [ "$answer" = 0 ]; then answer=$examined; else answer=forgotten; fi && return; } ;;
    esac
  fi
  reason <errors >"why-$1"
  return 1
}

# survey writes the file `states`, with each host and what it is: down, empty, forgotten, or the state that its volume has.
# A host that is whole is asked again only if its pod is not ready.
survey() {
  : >unready
  if [ -s states ]; then items "pods?labelSelector=clickhouse.altinity.com/chi=$NAME" "$SQL_HINT_UNREADY" | sed 's/$/ whole/' >unready; else : >states; fi
  grep ' whole$' states | grep -vxFf unready >settled || true
  for host in $(hosts | sed 's/$/ whole/' | grep -vxFf settled | cut -d' ' -f1); do
    if ! read_state "$host"; then
      reason <errors >"why-$host"
      answer=down
    elif [ "$answer" = whole ] && [ ! -e "filled-$host" ]; then
      examine "$host" || answer=down
    fi
    echo "$host $answer"
  done >surveyed
  sort settled surveyed >states
}

hosts_that_are() { for wanted; do sed -n "s/ $wanted\$//p" states; done; }

# peers_that_are HOST STATE... prints the other hosts of its shard that are in one of those states.
peers_that_are() {
  peer_of=$1
  shift
  hosts_that_are "$@" | grep "^${peer_of%-*}-" | grep -vx "$peer_of" || true
}

now_is() { sed -i "s/^$1 .*/$1 $2/" states; }

# wait_for_holders HOST DOWN... succeeds if one of the hosts that are down may hold what HOST needs.
wait_for_holders() {
  held=$1
  shift
  for holder; do
    has_volume "$holder" || continue
    waiting="$held stays out of the Service, as $holder may hold the only copy of its tables and does not answer: $(cat "why-$holder") $(holder_remedy "$holder")"
    return 0
  done
  return 1
}

holder_remedy() {
  echo "Get $1 running; pausing and resuming the cluster starts every host. If its volume is lost for good, delete the claim $CLAIM_NAME-$1-0."
}

# tend HOST takes it as far towards whole as it can go now. If that is not all the way, $waiting says why.
# shellcheck disable=SC2046
tend() {
  state=$(sed -n "s/^$1 //p" states) source=$(peers_that_are "$1" whole | head -n 1)
  [ -e "copied-$1" ] || examine "$1" || { waiting="$1 cannot be filled: $(cat "why-$1")" && return; }
  if [ -z "$source" ]; then
    if [ "$state" = empty ]; then
      [ -z "$(peers_that_are "$1" down)" ] || return 0
      state=unused
    elif wait_for_holders "$1" $(peers_that_are "$1" down); then
      return
    elif [ "$state" = removed ] && [ ! -e "copied-$1" ] && [ "$answer" != forgotten ]; then
      # It was never taken out of Keeper, and has the best copy that is left.
      make_whole "$1"
      return
    elif [ "$state" = new ] && [ -n "$(peers_that_are "$1" removed returned forgotten)" ]; then
      waiting="$1 waits for a replica that is back on its old volume."
      return
    fi
    # Its shard has no rows. Another shard can give it the tables.
    source=$(hosts_that_are whole | head -n 1)
    [ -n "$source" ] || [ "$state" = unused ] || ! wait_for_holders "$1" $(hosts_that_are down) || return 0
  fi
  fill_host "$1" "$state" "${source:-$1}"
}

make_whole() {
  write_state "$1" whole
  now_is "$1" whole
  touch "filled-$1"
  echo "$1 is whole."
}
