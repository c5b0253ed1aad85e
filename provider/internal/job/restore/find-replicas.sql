-- Lists the replicas that Keeper has at the paths that this host would write to, each with the name of its database or table.
-- An empty table that is here already counts too, as RESTORE would fill it. A macro may hold another, so they are expanded twice.
WITH
  (SELECT groupArray((concat('{', macro, '}'), substitution)) FROM system.macros) AS macros,
  wanted AS (
    SELECT name, arrayFold((text, macro) -> replaceAll(text, macro.1, macro.2), arrayConcat(macros, macros), path) AS expanded,
      concat('/', trim(BOTH '/' FROM replaceRegexpOne(expanded, '^default:', '')), '/replicas') AS folder
    FROM (
      SELECT name, path FROM definitions WHERE path != ''
      UNION ALL
      SELECT concat(database, '.', table), zookeeper_path FROM system.replicas WHERE encodeURLComponent(database) IN (SELECT database FROM definitions)))
SELECT concat(found.path, '/', found.name, '\t', wanted.name)
FROM (SELECT path, name FROM system.zookeeper WHERE path IN (SELECT folder FROM wanted)) AS found JOIN wanted ON found.path = wanted.folder
UNION ALL
-- SQL cannot look into an auxiliary Keeper, so a path there counts as taken.
SELECT concat(expanded, '\t', name) FROM wanted WHERE match(expanded, '^[^/]+:/') AND NOT startsWith(expanded, 'default:')
UNION ALL SELECT 'end'
