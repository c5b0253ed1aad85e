-- The complete backups at {url}, each with the full one that it builds on. For a full one, that is itself.
-- ClickHouse writes .backup last, so only a complete backup has it.
SELECT extract(_path, '/([0-9]{14}-[a-z0-9]+)/[^/]+$') AS name, coalesce(nullIf(max(extract(_file, '^[.]base-([0-9]{14}-[a-z0-9]+)$')), ''), name) AS base
FROM s3(concat({url:String}, '/*/.ba*'), 'One') GROUP BY name HAVING name != '' AND countIf(_file = '.backup') > 0
