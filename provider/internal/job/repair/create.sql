-- Makes what the source has and this host lacks. A Replicated database makes its own tables, and a view its inner one.
SELECT line FROM (
  @quoting
  -- These settings only keep people from making such a table. This one exists, so someone meant it.
  SELECT 0 AS step, concat('run SET ', arrayStringConcat(groupArray(concat(name, ' = 1')), ', '), ';') AS line FROM system.settings
  WHERE type = 'Bool' AND NOT is_obsolete AND NOT readonly AND match(name, '^allow_(suspicious|deprecated|experimental|nonconst)_|^enable_.*(codec|type)$')
    AND NOT match(name, 'analyzer|parallel|dialect|dedup')
  UNION ALL
  SELECT multiIf(kind = 'function', 1, kind = 'database', 2, engine = 'Dictionary', 4, engine LIKE '%View', 5, 3),
    concat('run ', if(kind = 'database', concat('CREATE DATABASE ', identifier(database),
      if(engine IN ('Atomic', 'Replicated'), concat(' UUID ', literal(uuid)), ''), ' ENGINE = ', definition), replaceAll(definition, '\n', ' ')), ';')
  FROM theirs
  WHERE kind != 'host' AND definition != '' AND (kind, database, name) NOT IN (SELECT kind, database, name FROM ours) AND NOT startsWith(name, '.inner')
    AND position(definition, '\'[HIDDEN]\'') = 0
    AND (kind != 'table' OR database NOT IN (SELECT database FROM theirs WHERE kind = 'database' AND engine = 'Replicated'))
) ORDER BY step, line
