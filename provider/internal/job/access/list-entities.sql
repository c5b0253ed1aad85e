-- Names are quoted as ClickHouse quotes them, so that they can be found in its statements, and hold no tab or line end.
WITH
  arrayMap(text -> concat('`', replaceAll(replaceAll(substring(toString([text]), 3, -2), '\\''', ''''), '`', '\\`'), '`'), names) AS quoted,
  if(kind = 'ROW POLICY', concat(quoted[2], '.', if(names[3] = '', '*', quoted[3])), '') AS target
SELECT concat(kind, '\t', quoted[1], if(target = '', '', ' ON '), target, '\t', storage, '\t', target, '\t', toString(is_permissive), '\t', toString(to_all), '\t',
  arrayStringConcat(arraySlice(quoted, 4), ' '))
FROM (
  SELECT 'ROW POLICY' AS kind, arrayConcat([short_name, database, table], apply_to_list) AS names, storage, NOT is_restrictive AS is_permissive, apply_to_all AS to_all
  FROM system.row_policies
  UNION ALL SELECT 'USER', [name], storage, 0, 0 FROM system.users
  UNION ALL SELECT 'ROLE', [name], storage, 0, 0 FROM system.roles
  UNION ALL SELECT 'QUOTA', [name], storage, 0, 0 FROM system.quotas
  UNION ALL SELECT 'SETTINGS PROFILE', [name], storage, 0, 0 FROM system.settings_profiles)
