SELECT JSONExtractString(item, 'metadata', 'name') AS name FROM items WHERE JSONExtractRaw(item, 'spec', 'replicas') = '0' ORDER BY name LIMIT 1
