WITH @helpers
SELECT DISTINCT concat('an unfinished mutation of ', shown(database, table)) FROM system.mutations
WHERE database IN (@held) AND NOT is_done AND changes_rows(command) AND NOT is_copy(table);
-- A lightweight update is a patch part, in a partition named after the one that it changes. It counts until each part there has its version.
WITH @helpers
SELECT DISTINCT concat('a lightweight update or delete of ', shown(database, table)) FROM system.parts WHERE database IN (@held) AND active AND rows > 0
GROUP BY database, table, replaceRegexpOne(partition_id, '^patch-[0-9a-f]{32}-', '')
HAVING maxIf(data_version, startsWith(partition_id, 'patch-')) > minOrNullIf(data_version, NOT startsWith(partition_id, 'patch-'));
SELECT 'end'
