-- Lists the tables whose rows BACKUP leaves out or does not count: the file to save them in, the table as SQL, and what to call them.
-- The file is - for rows that no query returns. An engine that is not named here, and keeps files, is taken to hold rows.
WITH @helpers,
  (SELECT groupArray((database, table)) FROM system.row_policies WHERE apply_to_all AND NOT has(apply_to_except, currentUser())) AS filtered,
  (SELECT groupArray((database, name)) FROM system.tables WHERE database IN (@held) AND startsWith(name, '.inner') AND total_rows > 0) AS filled,
  has(filtered, (database, name)) OR has(filtered, (database, '')) AS is_filtered,
  engine = 'Buffer' AND match(engine_full, '^Buffer[(][^,]*, \'\',') AND total_rows > 0
    OR engine = 'WindowView' AND (has(filled, (database, concat('.inner.', toString(uuid)))) OR has(filled, (database, concat('.inner.target.', toString(uuid))))
      OR has(filled, (database, concat('.inner.', name))) OR has(filled, (database, concat('.inner.target.', name)))) AS is_passing
SELECT if(is_filtered OR is_passing, '-', concat('rows/', {host:String}, '-', hex(sipHash128(database, name)), '.native.zst')), concat(quoted(database), '.', quoted(name)),
  concat('the rows of ', shown(database, name), if(is_filtered, ', which a row policy hides', ''))
FROM system.tables WHERE database IN (@held) AND NOT startsWith(name, '.') AND NOT is_copy(name) AND (is_passing OR engine IN ('KeeperMap', 'EmbeddedRocksDB')
  OR ifNull(total_rows, 1) > 0 AND notEmpty(data_paths) AND NOT match(engine, 'MergeTree$|View$|^(Log|StripeLog|Memory|TimeSeries|Distributed|FileLog|Alias)$')
  -- From 25 on, BACKUP passes over the table of a view that replaces it at each refresh.
  OR engine = 'MaterializedView' AND total_rows > 0 AND NOT startsWith(version(), '24.') AND match(create_table_query, '^[^(]* REFRESH ') AND NOT match(create_table_query, '^[^(]* APPEND '));
SELECT 'end'
