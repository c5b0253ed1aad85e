-- RESTORE is told to accept a database that differs from the backup's, so this compares them instead.
SELECT if(count() = 0, 'none', any(wanted.name)) FROM definitions AS wanted
JOIN (SELECT encodeURLComponent(name) AS encoded, engine, engine_full FROM system.databases) AS present ON wanted.database = present.encoded
WHERE wanted.kind = 'replicated' AND NOT startsWith(present.engine_full, concat('Replicated(''', wanted.path, ''''))
  OR wanted.kind = 'database' AND present.engine = 'Replicated'
