-- A Buffer table may feed a Distributed one, so it comes first. One with no destination would throw its rows away, and is left to other-rows.sql.
WITH @helpers
SELECT concat(if(engine = 'Buffer', 'OPTIMIZE TABLE ', 'SYSTEM FLUSH DISTRIBUTED '), quoted(database), '.', quoted(name), '\t', shown(database, name))
FROM system.tables WHERE database IN (@held) AND (engine = 'Buffer' AND total_rows > 0 AND NOT match(engine_full, '^Buffer[(][^,]*, \'\',') OR engine = 'Distributed' AND total_bytes > 0)
ORDER BY engine;
SELECT 'end'
