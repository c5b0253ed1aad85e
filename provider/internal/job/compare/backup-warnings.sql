SELECT replaceAll(line, '\n', ' ') FROM (
  SELECT concat('warn The named collection ', name, ' was made by SQL, so no backup holds it: declare it in namedCollections, or create it again before a restore.') AS line
  FROM system.named_collections WHERE NOT has(splitByChar(' ', {collections:String}), name) AND NOT startsWith(name, 'pulumi_')
  UNION ALL
  -- Whoever may create a table can restore into it, or give it a disk in the bucket.
  SELECT concat('warn With an IAM role, or before version 24.8, ', arrayStringConcat(arraySort(groupUniqArray(coalesce(user_name, concat('the role ', role_name)))), ', '),
    ' can reach the backups: take away the rights to S3, BACKUP and CREATE TABLE from whom you do not trust with them.')
  FROM system.grants
  WHERE NOT {private:Bool} AND NOT is_partial_revoke AND NOT match(ifNull(user_name, ''), '^(admin|default|clickhouse_operator|pulumi_.*)$')
    AND toString(access_type) IN ('ALL', 'SOURCES', 'S3', 'READ', 'WRITE', 'BACKUP', 'CREATE', 'CREATE TABLE')
  HAVING count() > 0
  UNION ALL SELECT 'end')
