-- The parts that were inserted on another host and that this one has yet to fetch, one on each line. The last line is `end`.
SELECT line FROM (
  SELECT replaceAll(concat(database, '.', table, '/', new_part_name), '\n', ' ') AS line FROM system.replication_queue
  WHERE type IN ('GET_PART', 'ATTACH_PART') AND match(source_replica, concat({source:String}, '($|[^0-9])'))
  UNION ALL SELECT 'end'
) ORDER BY line = 'end', line
