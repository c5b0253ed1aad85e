SELECT if(count() = 0, 'out', 'leaving') FROM items
WHERE JSONExtractString(item, 'metadata', 'name') = {pod:String} AND position(item, 'pulumi-ready.sh') > 0
  AND arrayExists(c -> JSONExtractString(c, 'name') = 'clickhouse' AND JSONExtractBool(c, 'ready'), JSONExtractArrayRaw(item, 'status', 'containerStatuses'))
