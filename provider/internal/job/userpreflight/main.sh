# Checks that a real server loads the user beside those that the servers have.
. ../lib/job.sh
. ../lib/client.sh
. ../lib/server.sh
. ../lib/bad-filter.sh

own=$config/users.d/pulumi-user-$USER_NAME.xml

copy_live_users() {
  [ -f /live/chop-generated-users.xml ] || fail "cluster: the operator has not set up cluster $NAME yet. Bring it up first."
  cp -L /files/config.d/* "$config/config.d/"
  cp -L /files/users.d/* /live/*.xml "$config/users.d/"
  rm -f "$own"
  # The rest of the servers' configuration needs their Secrets and volumes.
  copy_prefixes /live-config
}

main() {
  copy_live_users
  start_server || fail "The cluster's own users do not load: $(reason <errors)"
  verdict=$(scratch --param_name="$USER_NAME" --param_profile_name="$PROFILE" --param_quota="$QUOTA" --param_roles="$ROLES" --query "$SQL_NAMES") || true
  [ "$verdict" = ok ] || fail "${verdict:-"Could not list the cluster's users: $(reason <errors)"}"

  cp -L /files/draft.xml "$own"
  [ "$(scratch --multiquery --query "$SQL_RELOAD")" = ok ] || fail "ClickHouse refuses the grants or settings: $(reason <errors)"
  check_filters
  echo "ClickHouse loads this user."
}

run main
