@absent-tables
SELECT multiIf(notEmpty(absent), concat('has not made ', toString(length(absent)), ' table(s) that Keeper has for it, such as ', arraySort(absent)[1]),
  count() > 0, concat('has ', toString(count()), ' read-only table(s), such as ', min(concat(database, '.', table))), 'ok')
FROM system.replicas WHERE is_readonly
