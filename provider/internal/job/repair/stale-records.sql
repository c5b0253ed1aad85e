-- Drops this host's records of each replicated table and database that it no longer has. It could not make them anew beside those.
-- The tables of a Replicated database are taken from Keeper. They go first, as the database would otherwise be made, and stay empty.
WITH databases AS (
    SELECT DISTINCT database, root, member FROM (
      @expand
      SELECT database, trim(TRAILING '/' FROM expand(argument(definition, 1), uuid)) AS root,
        expand(concat(argument(definition, 2), '|', argument(definition, 3)), uuid) AS member FROM theirs WHERE kind = 'database' AND engine = 'Replicated'
      UNION ALL
      SELECT arrayJoin(splitByChar(' ', {databases:String})) AS listed, concat({databases_path:String}, listed), expand('{shard}|{replica}', '')
      WHERE listed != '' AND listed NOT IN (SELECT database FROM theirs)
    ) WHERE database NOT IN (SELECT database FROM ours WHERE kind = 'table')),
  tables AS (
    @expand
    SELECT DISTINCT shown, trim(TRAILING '/' FROM expand(argument(text, 1), id)) AS root, expand(argument(text, 2), id) AS member FROM (
      SELECT concat(database, '.', name) AS shown, definition AS text, uuid AS id FROM theirs
      WHERE kind = 'table' AND path != '' AND (database, name) NOT IN (SELECT database, name FROM ours)
        AND database NOT IN (SELECT database FROM theirs WHERE kind = 'database' AND engine = 'Replicated')
      UNION ALL
      SELECT concat(database, '.', decodeURLComponent(name)), value, extract(value, 'UUID \'([^\']*)\'')
      FROM (SELECT path, name, value FROM system.zookeeper WHERE path IN (SELECT concat(root, '/metadata') FROM databases)) AS nodes
      JOIN (SELECT database, concat(root, '/metadata') AS path FROM databases) AS roots USING path
      WHERE startsWith(value, 'ATTACH TABLE')
    ) WHERE startsWith(root, '/') AND root NOT IN (SELECT path FROM ours)),
  records AS (SELECT path, name FROM system.zookeeper WHERE path IN (SELECT concat(root, '/replicas') FROM (SELECT root FROM tables UNION ALL SELECT root FROM databases))),
  -- A name without a macro is the same on every host, and that record is the source's own.
  in_use AS (SELECT path, replica FROM theirs)
SELECT line FROM (
  @quoting
  SELECT 0 AS step, 'end' AS line
  UNION ALL
  SELECT 1, concat('warn ', {host:String}, ' lost its volume, and no other replica has the ', toString(count()), ' part(s) of ', replaceAll(shown, '\n', ' '),
    ' (', arrayStringConcat(arraySlice(arraySort(groupArray(name)), 1, 20), ', '), '), so restore its rows from a backup.')
  FROM (SELECT path, name FROM system.zookeeper WHERE path IN (SELECT concat(root, '/replicas/', member, '/parts') FROM tables WHERE NOT {is_peer:UInt8})) AS parts
  JOIN (SELECT shown, concat(root, '/replicas/', member, '/parts') AS path FROM tables) AS owners USING path GROUP BY shown
  UNION ALL
  SELECT 2, concat('run SYSTEM DROP REPLICA ', literal(member), ' FROM ZKPATH ', literal(root), ';') FROM tables
  WHERE (concat(root, '/replicas'), member) IN (SELECT path, name FROM records) AND (root, member) NOT IN (SELECT * FROM in_use)
  UNION ALL
  SELECT 3, concat('run SYSTEM DROP DATABASE REPLICA ', literal(member), ' FROM ZKPATH ', literal(root), ';') FROM databases
  WHERE (concat(root, '/replicas'), member) IN (SELECT path, name FROM records) AND (root, member) NOT IN (SELECT * FROM in_use)
    AND database NOT IN (SELECT database FROM ours)
) ORDER BY step, line
