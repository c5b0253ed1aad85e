-- The hosts whose pod is not ready, one on each line.
SELECT replaceRegexpOne(JSONExtractString(item, 'metadata', 'name'), '-0$', '') FROM items
WHERE NOT arrayExists(c -> JSONExtractString(c, 'name') = 'clickhouse' AND JSONExtractBool(c, 'ready'), JSONExtractArrayRaw(item, 'status', 'containerStatuses'))
