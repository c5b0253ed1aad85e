-- A table that is missing from a database with no tables is likely still to come.
SELECT replaceAll(concat('warn The row filter of ', short_name, ' on ', database, '.', table, if(engine = 'Distributed',
  ' hides no row, as ClickHouse ignores one on a Distributed table: put it on the local table.',
  ' hides no row, as there is no such table: correct its name in rowFilters, unless the table is still to come.')), '\n', ' ')
FROM (SELECT short_name, database, table FROM system.row_policies WHERE storage = 'users_xml' AND has(splitByChar(' ', {users:String}), short_name)) AS filters
LEFT JOIN (SELECT database, name AS table, engine FROM system.tables) AS tables USING (database, table)
WHERE engine = 'Distributed' OR (ifNull(engine, '') = '' AND database IN (SELECT database FROM system.tables))
UNION ALL SELECT 'end'
