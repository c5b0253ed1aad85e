-- The complete backups at {url}, each with the full one that it builds on. For a full one, that is itself.
-- ClickHouse writes .backup last, so only a complete backup has it. The Job then checks the backup, and writes .manifest.
-- If the Job has ended in between, nobody knows what the backup lacks, so it counts as partial.
SELECT extract(_path, '/([0-9]{14}-[a-z0-9]+)/[^/]+$') AS name, coalesce(nullIf(max(extract(_file, '^[.]base-([0-9]{14}-[a-z0-9]+)$')), ''), name) AS base,
  toUnixTimestamp(assumeNotNull(maxIf(_time, _file = '.backup'))) AS endedAt, toBool(has(groupArray(_file), '.manifest')) AS hasManifest,
  toBool(has(groupArray(_file), '.partial') OR has(groupArray(_file), '.wants-manifest') AND NOT hasManifest) AS isPartial
FROM s3(concat({url:String}, '/*/.*'), 'One') GROUP BY name HAVING name != '' AND countIf(_file = '.backup') > 0
