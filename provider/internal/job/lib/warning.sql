-- The latest warning about one of the hosts' objects.
SELECT concat(JSONExtractString(item, 'involvedObject', 'name') AS object, ': ', JSONExtractString(item, 'message'))
FROM items WHERE position(object, {prefix:String}) > 0
ORDER BY greatest(JSONExtractString(item, 'lastTimestamp'), JSONExtractString(item, 'eventTime')) DESC LIMIT 1
