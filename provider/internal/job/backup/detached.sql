-- A table that is detached until its server restarts is left out in silence.
WITH @helpers
SELECT concat(quoted(database), '.', quoted(table), '\t', shown(database, table)) FROM system.detached_tables WHERE NOT is_permanently AND NOT startsWith(table, '.') AND database IN (@held);
SELECT 'end'
