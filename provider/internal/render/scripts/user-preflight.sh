# shellcheck shell=sh disable=SC2154,SC2153
# Checks that the name is free, and that the user loads beside those that the servers have.
own=pulumi-user-$USER_NAME.xml
[ -f /live/chop-generated-users.xml ] || fail "cluster: the operator has not set up cluster $NAME yet. Bring it up first."
cp /live/*.xml users.d/

if [ -f "users.d/$own" ]; then
  owner=$(sed -n 's/.*<log_comment>owner=\([^ ]*\) .*/\1/p' "users.d/$own")
  [ "$owner" = "$OWNER" ] || fail "name: this user belongs to the ClickHouseUser $owner. Use another name, or remove it there first."
  rm "users.d/$own"
fi

rehearse "The cluster's own users do not load" "
  SELECT multiIf(
    '$USER_NAME' IN (SELECT name FROM system.users), 'name: the cluster declares this user itself. Use another name, or remove it there first.',
    '$PROFILE' NOT IN (SELECT arrayJoin([name, '']) FROM system.settings_profiles), 'profile: is not one of the cluster''s profiles. Add it there first.',
    '$QUOTA' NOT IN (SELECT arrayJoin([name, '']) FROM system.quotas), 'quota: is not one of the cluster''s quotas. Add it there first.',
    '')"
! grep -q . answer || fail "$(cat answer)"

# A paused cluster cannot say. Ours would hide such a user, not change it.
[ "$(try_sql "SELECT count() > 0 FROM system.users WHERE name = '$USER_NAME' AND storage != 'users_xml'" || true)" != 1 ] ||
  fail "name: a user of this name was made by SQL. Use another name, or drop it first."

cp "$config/draft.xml" "users.d/$own"
rehearse 'ClickHouse refuses the grants or settings' 'SELECT 1'
echo "ClickHouse loads this user."
