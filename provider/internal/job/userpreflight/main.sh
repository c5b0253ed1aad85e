#!/bin/sh
# Checks that the name is free, and that a real server loads the user beside those that the servers have.
# shellcheck source-path=SCRIPTDIR
. ../lib/job.sh
. ../lib/attached.sh
. ../lib/client.sh
. ../lib/server.sh
. ../lib/bad-filter.sh

own=$config/users.d/pulumi-user-$USER_NAME.xml

copy_live_users() {
  [ -f /live/chop-generated-users.xml ] || fail "cluster: the operator has not set up cluster $NAME yet. Bring it up first."
  cp -L /files/config.d/* "$config/config.d/"
  cp -L /files/users.d/* /live/*.xml "$config/users.d/"
  # The rest of the servers' configuration needs their Secrets and volumes.
  copy_prefixes /live-config
}

check_owner() {
  [ -f "$own" ] || return 0
  live_owner=$(sed -n 's/.*<log_comment>owner=\([^ ]*\) .*/\1/p' "$own")
  [ "$live_owner" = "$OWNER" ] || fail "name: this user belongs to the ClickHouseUser $live_owner. Use another name, or remove it there first."
  rm "$own"
}

# Our user would hide one of the same name that was made by SQL. Only a running server knows those.
check_sql_users() {
  if ask "$SERVICE" "$SQL_USER_MADE_BY_SQL" --param_name="$USER_NAME"; then
    [ "$answer" = 0 ] || fail "name: a user of this name was made by SQL. Use another name, or drop it first."
  elif grep -q 'DNS_ERROR\|Host not found\|Connection refused\|No route to host\|SOCKET_TIMEOUT' errors; then
    # A paused cluster takes new users too.
    echo "No server is running, so users made by SQL cannot be checked."
  else
    fail "Could not list the cluster's users: $(reason <errors)"
  fi
}

main() {
  require_cluster
  copy_live_users
  check_owner
  start_server || fail "The cluster's own users do not load: $(reason <errors)"
  verdict=$(scratch --param_name="$USER_NAME" --param_profile_name="$PROFILE" --param_quota="$QUOTA" --param_roles="$ROLES" --query "$SQL_NAMES") || true
  [ "$verdict" = ok ] || fail "${verdict:-"Could not list the cluster's users: $(reason <errors)"}"
  check_sql_users

  cp -L /files/draft.xml "$own"
  [ "$(scratch --multiquery --query "$SQL_RELOAD")" = ok ] || fail "ClickHouse refuses the grants or settings: $(reason <errors)"
  check_filters
  echo "ClickHouse loads this user."
}

run main
