WITH @helpers,
  -- A backup has a view's inner table under the name of the view.
  owners AS (SELECT DISTINCT database, concat('.inner_id.', toString(uuid)) AS table, name AS owner FROM ALL_HOSTS.tables WHERE database IN (@held) AND engine = 'MaterializedView'),
  kept AS (
    SELECT shard, replica, database, table, extractGroups(inside, '^([^_/]+)_([0-9]+)_[0-9]+_[0-9]+(?:_([0-9]+))?/checksums[.]txt$') AS part,
      part[1] AS partition, toInt64OrZero(part[2]) AS first, greatest(first, toInt64OrZero(part[3])) AS version
    FROM (@files) WHERE notEmpty(part)),
  begun AS (
    SELECT extractGroups(hostName(), '-([0-9]+)-([0-9]+)-0(?:[.]|$)') AS host, toUInt32OrZero(host[1]) + 1 AS shard, toUInt32OrZero(host[2]) + 1 AS replica,
      database, table, mutation_id, command, match(command, '^[(]?(RENAME|DROP) COLUMN') AS alters, block_numbers.partition_id AS partitions, block_numbers.number AS numbers
    FROM ALL_HOSTS.mutations WHERE database IN (@held) AND create_time >= {since:UInt32})
-- A mutation that has reached none of the backup's parts simply came after it. But one that alters a column may be in the definition already.
SELECT DISTINCT concat('an unfinished mutation of ', shown(kept.database, kept.table))
FROM (SELECT *, if(owner = '', table, owner) AS name FROM begun ANY LEFT JOIN owners USING (database, table)) AS late
JOIN kept ON toUInt32(late.shard) = kept.shard AND toUInt32(late.replica) = kept.replica AND late.database = kept.database AND late.name = kept.table
WHERE changes_rows(command) AND first < (numbers[if(partitions = [''], 1, indexOf(partitions, partition))] AS number)
GROUP BY kept.shard, kept.replica, kept.database, kept.table, mutation_id HAVING max(version < number) AND (max(version >= number) OR max(alters));
-- Whatever the reason, a table that had parts before the backup must have some in it.
WITH @helpers
SELECT DISTINCT concat('the rows of ', shown(database, table)) FROM (
  SELECT DISTINCT database, table FROM ALL_HOSTS.parts WHERE database IN (@held) AND active AND rows > 0 AND modification_time < {since:UInt32})
WHERE NOT startsWith(table, '.') AND NOT is_copy(table) AND (database, table) NOT IN (SELECT database, table FROM (@files) WHERE is_data);
SELECT 'end'
