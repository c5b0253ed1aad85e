-- One line for each fault (fail) and each other difference (warn) among the replicas of one shard.
WITH inventory AS (SELECT * FROM file('shard.json', 'JSONCompactEachRow', {structure:String})),
  (SELECT arraySort(groupArray(host)) FROM inventory WHERE kind = 'host') AS hosts,
  objects AS (
    SELECT kind, database, name, any(engine) AS its_engine, groupArray(host) AS holders, arrayFilter(h -> NOT has(holders, h), hosts) AS lacking,
      groupArrayIf(host, is_readonly) AS readonly, groupArrayIf(host, has_own_rows) AS with_rows,
      uniqExact(path) AS paths, groupArray(concat(if(path = '', 'is not replicated', concat('is at ', path)), ' on ', host)) AS places,
      arrayFlatten(groupArray(listed)) AS members, max(path != '') AS is_replicated,
      arrayFilter(h -> arrayExists(member -> match(member, concat('(^|[^a-z0-9-])', h, '($|[^0-9])')), members), lacking) AS recorded,
      uniqExact(cityHash64(replaceRegexpAll(definition, '( TO INNER)? UUID \'[^\']*\'', ''))) AS definitions
    FROM inventory WHERE kind != 'host' AND NOT startsWith(database, 'pulumi_') GROUP BY kind, database, name),
  -- A view's inner table goes by the name of its view.
  views AS (SELECT DISTINCT database AS owner, concat('.inner_id.', uuid) AS inner_name, name AS view_name FROM inventory WHERE engine = 'MaterializedView')
SELECT line FROM (
  WITH names -> arrayStringConcat(arraySort(names), ' and ') AS list, h -> replaceAll({refill:String}, 'HOST', h) AS refill,
    multiIf(kind = 'database', concat('The database ', database), kind = 'function', concat('The function ', name),
      view_name != '', concat('The view ', database, '.', view_name), concat('The table ', database, '.', name)) AS subject
  SELECT replaceAll(multiIf(
    notEmpty(recorded), concat('fail ', subject, ' is missing on ', recorded[1], ', though Keeper lists that replica. If it is detached there, attach it. ', refill(recorded[1])),
    paths > 1, concat('fail ', subject, ' ', list(places), ', so they share no rows. Choose the host that has the wrong one, and copy what you need from it. ', refill('<host>')),
    notEmpty(readonly), concat('fail ', subject, ' is read-only on ', list(readonly), '. Check Keeper. If that has lost the table, run SYSTEM RESTORE REPLICA for it on each.'),
    {replicas:UInt32} = 1, '',
    its_engine LIKE '%MergeTree' AND NOT is_replicated, concat('warn ', subject, ' is a plain ', its_engine, ', so its rows stay on the host that takes them: ',
      if({converts:Bool}, 'set replicateTables to false for one update and then to true again', 'set replicateTables: true'),
      ' to convert it, and have whatever makes it use Replicated', its_engine, '.'),
    notEmpty(with_rows), concat('warn ', subject, ' has the engine ', its_engine, ', so its rows on ', list(with_rows), ' are on no other host: copy them into a ReplicatedMergeTree table.'),
    notEmpty(lacking) AND NOT startsWith(name, '.inner'), concat('warn ', subject, ' is missing on ', list(lacking), ': create it there as ', holders[1], ' has it, or drop it.'),
    definitions > 1 AND NOT startsWith(name, '.inner'), concat('warn ', subject, ' is not defined alike on ', list(holders), ': compare SHOW CREATE on each, and alter the one that is wrong.'),
    ''), '\n', ' ') AS line
  FROM objects LEFT JOIN views ON owner = database AND inner_name = name
  WHERE line != ''
) ORDER BY line;
SELECT 'end'
