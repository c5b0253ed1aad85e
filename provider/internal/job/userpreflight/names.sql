SELECT multiIf(
  {name:String} IN (SELECT name FROM system.users), 'name: the cluster declares this user itself. Use another name, or remove it there first.',
  {profile_name:String} NOT IN (SELECT arrayJoin([name, '']) FROM system.settings_profiles), 'profile: is not one of the cluster''s profiles. Add it there first.',
  {quota:String} NOT IN (SELECT arrayJoin([name, '']) FROM system.quotas), 'quota: is not one of the cluster''s quotas. Add it there first.',
  NOT hasAll((SELECT groupArray(name) FROM system.roles), splitByWhitespace({roles:String})), 'roles: has one that is not among the cluster''s roles. Add it there first.',
  'ok')
