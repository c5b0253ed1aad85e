SELECT concat('it has ', toString(sumIf(rows, NOT is_listed)), ' rows of ', encodeURLComponent(concat(database, '.', table)), ', and its manifest says ', toString(sumIf(rows, is_listed)))
FROM (SELECT *, 0 AS is_listed FROM (@count) UNION ALL SELECT *, 1 FROM (@manifest))
GROUP BY shard, replica, database, table HAVING count() != 2 OR min(rows) != max(rows) ORDER BY 1 LIMIT 100;
SELECT 'end'
