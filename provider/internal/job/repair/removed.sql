-- Only a replica that is named after one of this cluster's hosts is ours to drop: another cluster may share the table.
WITH removed AS (
  SELECT *, arrayMap(n -> toUInt32(n), extractGroups(member, concat('(?:^|[^a-z0-9-])', {prefix:String}, '([0-9]{1,4})-([0-9]{1,4})(?:$|[^0-9])'))) AS place
  FROM (
    SELECT database, table, arrayJoin(mapKeys(replica_is_active)) AS member FROM system.replicas
    UNION ALL
    SELECT cluster, '', concat(database_shard_name, '|', database_replica_name) FROM system.clusters
    WHERE cluster IN (SELECT name FROM system.databases WHERE engine = 'Replicated')
  ) WHERE notEmpty(place) AND (place[1] >= {shards:UInt32} OR place[2] >= {replicas:UInt32}))
SELECT line FROM (
  @quoting
  SELECT 0 AS step, 'end' AS line
  UNION ALL
  SELECT DISTINCT 1, concat('host ', {prefix:String}, arrayStringConcat(place, '-')) FROM removed WHERE table != ''
  UNION ALL
  SELECT 2, if(table = '', concat('run SYSTEM DROP DATABASE REPLICA ', literal(member), ' FROM DATABASE ', identifier(database), ';'),
    concat('run SYSTEM DROP REPLICA ', literal(member), ' FROM TABLE ', identifier(database), '.', identifier(table), ';')) FROM removed
) ORDER BY step, line
