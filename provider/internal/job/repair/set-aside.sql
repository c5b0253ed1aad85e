-- Clears from a host that is back on an old volume what would keep it from following the source.
-- Rows are dropped only where the source has the same table at the same place in Keeper. Anything else is detached, which keeps it.
WITH records AS (SELECT path, name FROM system.zookeeper WHERE path IN (SELECT concat(path, '/replicas') FROM ours WHERE path != '' AND (is_readonly OR kind = 'database'))),
  databases AS (
    SELECT database AS owner, engine = 'Replicated' AS is_replicated, is_replicated AND (concat(path, '/replicas'), replica) NOT IN (SELECT * FROM records) AS is_forgotten,
      {is_peer:UInt8} AND ({state:String} = 'removed' OR path IN (SELECT path FROM theirs)) AS is_elsewhere
    FROM ours WHERE kind = 'database'),
  tables AS (
    @quoting
    SELECT o.database AS database, o.name AS name, concat(o.database, '.', o.name) AS shown, concat(identifier(o.database), '.', identifier(o.name)) AS quoted,
      o.engine AS engine, o.path AS path, o.uuid AS uuid, o.has_own_rows AS has_own_rows, d.is_replicated AS is_in_replicated, d.is_forgotten AS is_forgotten, d.is_elsewhere AS is_elsewhere,
      o.path != '' AND o.is_readonly AND (concat(o.path, '/replicas'), o.replica) NOT IN (SELECT * FROM records) AS is_unlisted, startsWith(o.name, '.inner') AS is_inner,
      if(is_inner OR startsWith(o.name, 'pulumi_away_'), o.name, concat('pulumi_away_', left(o.uuid, 8), '_', o.name)) AS aside,
      if(o.engine = 'Dictionary', 'DICTIONARY', 'TABLE') AS noun,
      {is_peer:UInt8} AND (t.name = '' OR t.path != o.path OR o.definition LIKE '% TO INNER UUID %' AND t.uuid != o.uuid AND o.definition NOT LIKE '%ENGINE = Replicated%') AS is_gone,
      {is_peer:UInt8} AND t.name != '' AND replaceRegexpAll(t.definition, ' UUID \'[^\']*\'', '') != replaceRegexpAll(o.definition, ' UUID \'[^\']*\'', '')
        AND (o.engine IN ('View', 'Dictionary', 'Distributed', 'Merge', 'Null') OR o.engine = 'MaterializedView' AND o.definition NOT LIKE '% TO INNER UUID %') AS is_outdated
    FROM (SELECT * FROM ours WHERE kind = 'table') AS o
    JOIN databases AS d ON d.owner = o.database
    LEFT JOIN (SELECT * FROM theirs WHERE kind = 'table') AS t ON t.database = o.database AND t.name = o.name)
SELECT line FROM (
  @quoting
  SELECT 0 AS step, concat('stop ', {host:String}, ' is back on an old volume, and must make its database ', database, ' anew, but ', replaceAll(shown, '\n', ' '),
    ' may hold rows that no other host has. Copy what you need of them, run DROP DATABASE ', identifier(database), ' SYNC on that host, and run pulumi up.') AS line
  FROM tables WHERE is_forgotten AND (has_own_rows OR path != '' AND NOT is_elsewhere)
  UNION ALL
  SELECT 1, 'run SET check_table_dependencies = 0, max_table_size_to_drop = 0;'
  UNION ALL
  SELECT 2, concat('run DROP DATABASE ', identifier(owner), ' SYNC;') FROM databases WHERE is_forgotten
  UNION ALL
  SELECT 2, concat('warn ', replaceAll(shown, '\n', ' '), ' was dropped or replaced while ', {host:String}, ' was away, so its copy there is detached: to free its space, run ATTACH and DROP ',
    noun, ' ', identifier(database), '.', identifier(aside), ' on that host.')
  FROM tables WHERE is_gone AND NOT is_in_replicated
  UNION ALL
  SELECT 3, concat('run RENAME ', noun, ' ', quoted, ' TO ', identifier(database), '.', identifier(aside), ';') FROM tables WHERE is_gone AND NOT is_in_replicated AND aside != name
  UNION ALL
  SELECT 4 + is_inner, concat('run DETACH ', noun, ' ', identifier(database), '.', identifier(aside), ' PERMANENTLY;') FROM tables WHERE is_gone AND NOT is_in_replicated
  UNION ALL
  -- The Job that removed the host has seen a peer fetch all its parts. Without that proof they are kept, as detached parts.
  SELECT 6, if(is_outdated OR {state:String} = 'removed' AND {is_peer:UInt8} AND NOT is_inner,
    concat('run DROP ', noun, ' ', quoted, ' SYNC;'), concat('run SYSTEM RESTORE REPLICA ', quoted, ';'))
  FROM tables WHERE NOT is_in_replicated AND NOT is_gone AND (is_outdated OR is_unlisted)
) ORDER BY step, line
