-- Writes the statements that wait for this host's replicas of one kind. SYSTEM takes no query parameters, so each byte of a name is escaped.
WITH name -> concat('`', replaceRegexpAll(hex(name), '..', '\\\\x\\0'), '`') AS quoted
SELECT concat('SYSTEM SYNC DATABASE REPLICA ', quoted(name), ';') FROM system.databases WHERE engine = 'Replicated' AND {kind:String} = 'databases'
UNION ALL
SELECT concat('SYSTEM SYNC REPLICA ', quoted(database), '.', quoted(table), ' LIGHTWEIGHT;') FROM system.replicas WHERE {kind:String} = 'tables'
UNION ALL SELECT 'end'
