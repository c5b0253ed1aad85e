# shellcheck shell=sh disable=SC2154,SC2153
# Checks that the name is free, and that a real server loads the user beside those that the servers have.
own=pulumi-user-$USER_NAME.xml
[ -f /live/chop-generated-users.xml ] || fail "cluster: the operator has not set up cluster $NAME yet. Bring it up first."
cp -L /files/config.d/* "$config/config.d/"
cp -L /files/users.d/* /live/*.xml "$config/users.d/"
# Of the servers' own configuration, only this bears on which users load. The rest needs their Secrets and volumes.
prefixes=$(cat /live-config/*.xml 2>/dev/null | sed -n 's/.*\(<custom_settings_prefixes>[^<]*<\/custom_settings_prefixes>\).*/\1/p' | tail -n 1)
echo "<clickhouse>$prefixes</clickhouse>" >"$config/config.d/prefixes.xml"

if [ -f "$config/users.d/$own" ]; then
  owner=$(sed -n 's/.*<log_comment>owner=\([^ ]*\) .*/\1/p' "$config/users.d/$own")
  [ "$owner" = "$OWNER" ] || fail "name: this user belongs to the ClickHouseUser $owner. Use another name, or remove it there first."
  rm "$config/users.d/$own"
fi

start_server || fail "The cluster's own users do not load: $(reason <errors)"
verdict=$(scratch --param_name="$USER_NAME" --param_profile="$PROFILE" --param_quota="$QUOTA" --query "
  SELECT multiIf(
    {name:String} IN (SELECT name FROM system.users), 'name: the cluster declares this user itself. Use another name, or remove it there first.',
    {profile:String} NOT IN (SELECT arrayJoin([name, '']) FROM system.settings_profiles), 'profile: is not one of the cluster''s profiles. Add it there first.',
    {quota:String} NOT IN (SELECT arrayJoin([name, '']) FROM system.quotas), 'quota: is not one of the cluster''s quotas. Add it there first.',
    'ok')") || true
[ "$verdict" = ok ] || fail "${verdict:-"Could not list the cluster's users: $(reason <errors)"}"

# A paused cluster cannot say. Ours would hide such a user, not change it.
[ "$(try_sql "SELECT count() > 0 FROM system.users WHERE name = '$USER_NAME' AND storage != 'users_xml'" || true)" != 1 ] ||
  fail "name: a user of this name was made by SQL. Use another name, or drop it first."

cp -L /files/draft.xml "$config/users.d/$own"
scratch --query 'SYSTEM RELOAD CONFIG' || fail "ClickHouse refuses the grants or settings: $(reason <errors)"
echo "ClickHouse loads this user."
