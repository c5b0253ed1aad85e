-- Lists what the backup would put in Keeper under a path that its source may have: kind, database, name, path and the end of the definition.
-- RESTORE gives each table a new UUID, so a path with {uuid} is the new table's alone. A table with no path gets default_replica_path.
-- The database is encoded as in a URL, and the name is quoted as in SQL. So neither has a tab or a line end.
WITH
  '(?:`(?:[^`\\\\]|\\\\.)*`|\\w+)' AS identifier,
  '''(?:[^''\\\\]|\\\\.)*''' AS literal,
  extractGroups(source, '/metadata/([^/]+)(?:/([^/]+))?[.]sql$') AS encoded,
  arrayMap(part -> decodeURLComponent(part), encoded) AS names,
  startsWith(definition, 'CREATE DATABASE ') AS is_database,
  extract(definition, concat('^CREATE [A-Z ]+? (', identifier, '(?:[.]', identifier, ')?) ')) AS quoted,
  extractGroups(definition, concat('^(?:', identifier, '|', literal, '|[^`''])*? ENGINE = (\\w+)(?:[(](', literal, '), ', literal, ')?')) AS engine,
  replaceRegexpAll(substring(engine[2], 2, -1), '\\\\(.)', '\\1') AS given,
  (SELECT any(value) FROM system.server_settings WHERE name = 'default_replica_path') AS by_default,
  replaceAll(replaceAll(if(given = '', by_default, given), '{database}', names[1]), '{table}', names[2]) AS table_path,
  extract(definition, concat(' ENGINE = Replicated[(](?:', literal, '|[^'')])*[)](.*)$')) AS ending,
  replaceRegexpOne(ending, concat('(?:, | SETTINGS )collection_name = ', literal), '') AS kept,
  multiIf(
    is_database AND engine[1] = 'Replicated',
      ['replicated', encodeURLComponent(names[1]), quoted, concat({databases_path:String}, encodeURLComponent(names[1])), replaceRegexpOne(kept, '^ SETTINGS ', ', ')],
    is_database, ['database', encodeURLComponent(names[1]), quoted, '', ''],
    match(engine[1], '^Replicated.*MergeTree$') AND position(table_path, '{uuid}') = 0, ['table', encodeURLComponent(names[1]), quoted, table_path, ''],
    ['other', encodeURLComponent(names[1]), '', '', '']) AS row
SELECT DISTINCT arrayStringConcat(row, '\t') FROM (SELECT concat('/', file) AS source, text AS definition FROM (@texts))
WHERE if({databases:String} = '', NOT has(splitByChar(' ', {left_out:String}), names[1]), has(splitByChar(' ', {databases:String}), names[1]))
UNION ALL SELECT 'end\t\t\t\t'
