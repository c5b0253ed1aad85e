SELECT replica_path FROM system.replicas
UNION ALL
SELECT concat(extract(engine_full, '''([^'']*)'''), '/replicas/', getMacro('shard'), '|', getMacro('replica')) FROM system.databases WHERE engine = 'Replicated'
UNION ALL SELECT 'end'
