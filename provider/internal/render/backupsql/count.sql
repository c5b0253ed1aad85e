-- Counts each table's rows from the backup itself, as its manifest lists them. It needs the pattern /count[.]txt$.
-- ClickHouse stores a count with each part and with most other tables. Where it stores data with no count, rows is -1.
-- saved names the file of a table whose rows the Job has read and stored itself.
WITH concat('rows/', toString(shard), '-', toString(replica), '-', hex(sipHash128(database, table)), '.native.zst') AS own_file
SELECT shard, replica, database, table, if(own.file != '', toInt64(own.rows), kept) AS rows, own.file AS saved
FROM (
  SELECT shard, replica, database, table, if(countIf(is_data AND NOT startsWith(inside, 'mutations/') AND endsWith(inside, '.bin')) > 0 AND countIf(text != '') = 0, -1,
    sumIf(toInt64OrZero(trimBoth(text)), position(inside, '.proj/') = 0)) AS kept
  FROM (@files) AS files ANY LEFT JOIN (@texts) AS counts ON files.file = counts.file GROUP BY shard, replica, database, table
) AS tables ANY LEFT JOIN (
  -- Naming a column has the server read each file to its end, where the checksum is. No file has this one, so it is all 0.
  SELECT concat('rows/', _file) AS file, count() + sum(pulumi_none) AS rows
  FROM s3(concat({url:String}, '/', {name:String}, '/rows/*.native.zst'), 'Native', 'pulumi_none UInt8') GROUP BY file
) AS own ON own_file = own.file
ORDER BY shard, replica, database, table
SETTINGS input_format_skip_unknown_fields = 1, max_threads = 8
