-- What this host has yet to do to have the rows of that moment. A merge changes no row.
SELECT replaceAll(concat(database, '.', table, '/', new_part_name), '\n', ' ') FROM system.replication_queue
WHERE type != 'MERGE_PARTS' AND toUnixTimestamp(create_time) <= {cutoff:UInt32}
UNION ALL SELECT 'end'
