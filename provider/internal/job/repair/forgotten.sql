-- Counts the tables and databases of which Keeper lists other replicas, and not this one.
WITH places AS (
  @expand
  SELECT concat(trim(TRAILING '/' FROM expand(argument(engine_full, 1), toString(uuid))), '/replicas') AS path,
    expand(concat(argument(engine_full, 2), '|', argument(engine_full, 3)), toString(uuid)) AS member FROM system.databases WHERE engine = 'Replicated'
  UNION ALL
  SELECT concat(zookeeper_path, '/replicas'), replica_name FROM system.replicas WHERE is_readonly)
SELECT count() FROM (SELECT path, groupArray(name) AS listed FROM system.zookeeper WHERE path IN (SELECT path FROM places) GROUP BY path) AS lists
JOIN places USING path WHERE NOT has(listed, member)
