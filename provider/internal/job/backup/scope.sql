-- What follows the word BACKUP. Through the system tables, ClickHouse backs up the functions, users and the like that were made by SQL.
WITH @helpers,
  (SELECT groupUniqArray(name) FROM ALL_HOSTS.databases WHERE name NOT IN (@held)) AS unwanted,
  (SELECT groupUniqArray((database, name)) FROM ALL_HOSTS.tables WHERE database IN (@held) AND startsWith(name, 'pulumi_')) AS own,
  arrayMap(copy -> concat(quoted(copy.1), '.', copy.2), arrayFilter(copy -> is_copy(copy.2), own)) AS copies
SELECT concat('TABLE system.functions, TABLE system.users, TABLE system.roles, TABLE system.row_policies, TABLE system.quotas, TABLE system.settings_profiles, ',
  'ALL EXCEPT DATABASES ', arrayStringConcat(arrayMap(name -> quoted(name), arrayDistinct(arrayConcat(unwanted, splitByChar(' ', {left_out:String})))), ', '),
  if(empty(copies), '', ' EXCEPT TABLES '), arrayStringConcat(copies, ', '))
