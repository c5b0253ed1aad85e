-- One row for each of the user's tables on this host. A part is known by its content, as its name changes when it is copied.
SELECT {host:String} AS host, t.database AS database, d.engine AS database_engine, t.name AS name, toString(t.uuid) AS uuid,
  t.engine AS engine, t.engine_full AS engine_full, t.create_table_query AS definition, notEmpty(t.dependencies_table) AS has_views,
  t.engine IN ('Log', 'TinyLog', 'StripeLog', 'Set', 'Join', 'Memory', 'EmbeddedRocksDB', 'File') AND coalesce(t.total_rows, t.total_bytes, 1) > 0
    OR notEmpty(p.parts) AS has_rows,
  p.parts AS parts, p.partitions AS partitions, r.zookeeper_path AS keeper_path, x.total > 0 AS has_detached_parts,
  m.total > 0 OR arrayExists(id -> startsWith(id, 'patch-'), p.partitions) AS is_mutating, m.failing > 0 AS has_failing_mutation
FROM (
  SELECT database, name, uuid, engine, engine_full, create_table_query, dependencies_table, total_rows, total_bytes FROM system.tables
  WHERE database IN (
    SELECT name FROM system.databases
    WHERE engine IN ('Atomic', 'Replicated', 'Ordinary', 'Lazy', 'Memory') AND name != 'system' AND lower(name) != 'information_schema'
      AND NOT startsWith(name, 'pulumi_'))
) AS t
JOIN system.databases AS d ON d.name = t.database
LEFT JOIN (
  SELECT database, table, groupArray(cityHash64(partition_id, rows, hash_of_all_files)) AS parts, groupUniqArray(partition_id) AS partitions
  FROM system.parts WHERE active AND rows > 0 AND database != 'system' GROUP BY database, table
) AS p ON p.database = t.database AND p.table = t.name
LEFT JOIN (SELECT database, table, zookeeper_path FROM system.replicas) AS r ON r.database = t.database AND r.table = t.name
LEFT JOIN (SELECT database, table, count() AS total FROM system.detached_parts GROUP BY database, table) AS x
  ON x.database = t.database AND x.table = t.name
LEFT JOIN (
  SELECT database, table, count() AS total, countIf(latest_fail_reason != '') AS failing FROM system.mutations WHERE NOT is_done GROUP BY database, table
) AS m ON m.database = t.database AND m.table = t.name
SETTINGS join_use_nulls = 0, show_table_uuid_in_table_create_query_if_not_nil = 0
FORMAT TSVWithNamesAndTypes
