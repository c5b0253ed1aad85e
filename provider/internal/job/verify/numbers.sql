-- These tables show the values in effect. From 26.2 the first shows those in the files, so there only the pod's digest proves the restart.
-- A server may lower a value that it can change as it runs, so those are left out.
WITH splitByChar(' ', {numbers:String}) AS wanted
SELECT if(count() = 0, 'ok', concat('still has its old ', any(path)))
FROM (
  SELECT name AS path, value, type FROM system.server_settings WHERE toString(changeable_without_restart) = 'No'
  UNION ALL
  SELECT concat('merge_tree/', name), value, type FROM system.merge_tree_settings
)
WHERE match(type, '^(U?Int[0-9]+|Seconds|Milliseconds)$') AND arrayExists(pair -> startsWith(pair, concat(path, '=')) AND pair != concat(path, '=', value), wanted)
