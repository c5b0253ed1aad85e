-- Answers with a database of backup.databases that no host has, or else with the number of rows. An engine that does not count its rows may have some.
WITH (SELECT groupUniqArray(name) FROM ALL_HOSTS.databases) AS present,
  arrayFirst(name -> name != '' AND NOT has(present, name), splitByChar(' ', {databases:String})) AS absent
SELECT if(absent != '', concat('`', absent, '`'), toString(sum(ifNull(total_rows, engine IN ('Log', 'TinyLog', 'StripeLog', 'File', 'EmbeddedRocksDB', 'KeeperMap') AND ifNull(total_bytes, 1) > 0))))
FROM ALL_HOSTS.tables WHERE database IN (@held)
