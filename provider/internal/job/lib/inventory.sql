-- For what is replicated, path is its place in Keeper, replica is this host's name there, and listed is the names that Keeper has.
-- The tables of a database such as MySQL live elsewhere, and listing them would connect there.
WITH databases AS (
    @expand
    SELECT name, toString(uuid) AS id, engine, engine_full,
      if(engine = 'Replicated', trim(TRAILING '/' FROM expand(argument(engine_full, 1), id)), '') AS root,
      if(engine = 'Replicated', expand(concat(argument(engine_full, 2), '|', argument(engine_full, 3)), id), '') AS member
    FROM system.databases WHERE NOT has(splitByChar(' ', {left_out:String}), name))
SELECT toJSONString(tuple({host:String}, *)) FROM (
  SELECT 'host' AS c1, '' AS c2, '' AS c3, '' AS c4, '' AS c5, '' AS c6, '' AS c7, emptyArrayString() AS c8, 0 AS c9, 0 AS c10, '' AS c11
  UNION ALL
  SELECT 'database', name, '', id, engine, root, member, members, 0, 0, engine_full
  FROM databases LEFT JOIN (
    SELECT cluster, groupArray(concat(database_shard_name, '|', database_replica_name)) AS members FROM system.clusters WHERE database_replica_name != '' GROUP BY cluster
  ) AS clusters ON cluster = name
  UNION ALL
  SELECT 'table', tables.database, name, toString(tables.uuid), tables.engine, zookeeper_path, replica_name, members, is_readonly,
    ifNull(total_rows, ifNull(total_bytes, 0)) > 0 AND (tables.engine LIKE '%MergeTree' AND tables.engine NOT LIKE 'Replicated%'
      OR tables.engine IN ('Log', 'TinyLog', 'StripeLog', 'Set', 'Join', 'EmbeddedRocksDB')), create_table_query
  FROM (
    SELECT database, name, uuid, engine, total_rows, total_bytes, create_table_query FROM system.tables
    WHERE database IN (SELECT name FROM databases WHERE engine IN ('Atomic', 'Ordinary', 'Replicated', 'Memory', 'Lazy'))
  ) AS tables LEFT JOIN (
    SELECT database, table, zookeeper_path, replica_name, is_readonly, mapKeys(replica_is_active) AS members FROM system.replicas
  ) AS replicas ON replicas.database = tables.database AND table = name
  UNION ALL
  SELECT 'function', '', name, '', '', '', '', [], 0, 0, create_query FROM system.functions WHERE create_query != ''
)
