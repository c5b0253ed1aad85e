WITH
  -- Listing the tables of other databases, such as PostgreSQL's, would call another server.
  stored AS (
    SELECT name, engine, engine_full, uuid FROM system.databases
    WHERE engine IN ('Atomic', 'Ordinary', 'Replicated') AND name != 'system' AND name NOT IN ('pulumi_internal', 'pulumi_schema', 'pulumi_work', 'pulumi_convert', 'pulumi_aside')),
  -- The limit keeps the number of series low. TinyLog counts no rows, and other logs only once they have been read.
  unreplicated AS (
    SELECT database, name AS table FROM system.tables
    WHERE database IN (SELECT name FROM stored)
      AND match(engine, 'MergeTree$|^(Tiny|Stripe)?Log$|^Set$|^Join$') AND NOT match(engine, '^(Replicated|Shared)')
      AND coalesce(total_rows, total_bytes) > 0
    ORDER BY database, table LIMIT 100),
  -- system.replicas has the paths too, but it hangs while the server tries to reach Keeper.
  -- A view's inner table is known by its path alone, as its name can differ from host to host.
  declared AS (
    SELECT database, if(startsWith(name, '.inner_id.'), '.inner', name) AS member, engine_full, uuid FROM system.tables
    WHERE database IN (SELECT name FROM stored) AND startsWith(engine, 'Replicated') AND NOT startsWith(name, '.tmp')
    UNION ALL
    SELECT name, '', engine_full, uuid FROM stored WHERE engine = 'Replicated'),
  -- The path is the engine's first argument, with its macros filled in.
  replicated AS (
    SELECT database, member, arrayFold(
      (text, pair) -> replaceAll(text, concat('{', pair.1, '}'), pair.2),
      arrayPushBack((SELECT groupArray((macro, substitution)) FROM system.macros), ('uuid', toString(uuid))),
      extract(engine_full, '\'((?:[^\'\\\\]|\\\\.)*)\'')) AS path
    FROM declared)
-- Invalid UTF-8 would fail the whole scrape, and so may the way that ClickHouse escapes control characters other than a line feed.
SELECT name, 'gauge' AS type, any(help) AS help, toFloat64(max(number)) AS value,
  mapApply((label, text) -> (label, replaceRegexpAll(toValidUTF8(text), '[^\\P{Cc}\\n]', '\xEF\xBF\xBD')),
    mapConcat(own, map('shard', getMacro('shard')))) AS labels
FROM (
  SELECT 'pulumi_clickhouse_tables_listed' AS name, 'The host has listed its tables.' AS help,
    CAST(map(), 'Map(String, String)') AS own, toUInt32(1) AS number
  UNION ALL
  SELECT 'pulumi_clickhouse_unreplicated_table', 'The table holds rows, and is not replicated.', map('database', database, 'table', table), 1
  FROM unreplicated
  UNION ALL
  -- Prometheus keeps a float, which holds 32 bits exactly.
  SELECT 'pulumi_clickhouse_replicated_digest', 'A digest of what is replicated, and of its Keeper paths.', map('database', database),
    toUInt32(sum(cityHash64(member, path)))
  FROM replicated GROUP BY database
  UNION ALL
  -- The record has a line for the backup's name, one for its URL, and one for each thing that it lacks.
  SELECT 'pulumi_clickhouse_last_backup_time', 'When the last backup began.',
    map('backup', record[1], 'lacks', leftUTF8(arrayStringConcat(arraySlice(record, 3), '; '), 500)), toUInt32(parseDateTimeBestEffortOrZero(left(record[1], 14), 'UTC'))
  FROM (SELECT arrayFilter(line -> line != '', splitByChar('\n', unhex(comment))) AS record FROM system.tables WHERE database = 'pulumi_internal' AND name = 'last_backup'))
GROUP BY name, labels ORDER BY name
FORMAT Prometheus
