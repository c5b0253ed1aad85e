-- Whether the hosts' claims have the size asked for: ok, missing, growing or refused. Then the name, request, capacity and class of one that has not.
SELECT multiIf(count() != {shards:UInt32} * {replicas:UInt32}, 'missing', countIf(is_small) = 0, 'ok', countIf(is_small AND NOT is_accepted) = 0, 'growing', 'refused'),
  argMinIf(concat(name, ' ', request, ' ', capacity, ' ', class), is_accepted, is_small)
FROM (
  SELECT JSONExtractString(item, 'metadata', 'name') AS name, JSONExtractString(item, 'spec', 'storageClassName') AS class,
    JSONExtractString(item, 'spec', 'resources', 'requests', 'storage') AS request, JSONExtractString(item, 'status', 'capacity', 'storage') AS capacity,
    -- parseReadableSize is newer than the oldest server.
    arrayMap(size -> toFloat64OrZero(extract(size, '^[0-9.]+(?:e[0-9]+)?')) * transform(extract(size, '[A-Za-z]*$'),
      ['k', 'M', 'G', 'T', 'P', 'E', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'],
      [1e3, 1e6, 1e9, 1e12, 1e15, 1e18, exp2(10), exp2(20), exp2(30), exp2(40), exp2(50), exp2(60)], 1.), [{size:String}, request, capacity]) AS bytes,
    bytes[2] >= bytes[1] AS is_accepted, capacity != '' AND bytes[3] < bytes[1] AS is_small
  FROM items
  WHERE has(arrayMap(host -> concat({prefix:String}, toString(intDiv(host, {replicas:UInt32})), '-', toString(host % {replicas:UInt32}), '-0'),
    range({shards:UInt32} * {replicas:UInt32})), name)
)
