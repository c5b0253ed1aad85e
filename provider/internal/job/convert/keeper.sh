# shellcheck shell=sh disable=SC2154
# Waits until each host in $whole can create a Replicated table.

# A server that was started without Keeper connects to it after a reload, but creates no Replicated table until it has restarted.
# The operator would restart it only once a new replica is ready, which needs the converted tables. So it is stopped here, and kubelet starts it.
restart_if_that_helps() {
  grep -q 'Code: 225\.' errors && [ ! -f "restarted-$1" ] && ask "$1" "$SQL_KNOWS_KEEPER" && [ "$answer" = yes ] || return 0
  echo "$1: restart, to take up Keeper" | tee "restarted-$1"
  # The server may be gone before it has answered.
  ask "$1" "$SQL_RESTART" || true
}

wait_for_keeper() {
  for host in $whole; do
    until ask "$host" "$(fill "$SQL_REACH_KEEPER" SEED "$seed")" --max_table_size_to_drop=0; do
      why=$(reason <errors)
      ! time_is_up || fail "replicateTables: $host cannot reach Keeper: $why Check that both run, or raise timeout."
      restart_if_that_helps "$host"
      sleep 1
    done
  done
}
