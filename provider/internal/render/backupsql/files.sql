-- The files of the backup that belong to a table. A backup of one host has no folders for shards and replicas, and counts as the first of each.
SELECT extractGroups(file, '^(?:shards/([0-9]+)/replicas/([0-9]+)/)?(data|metadata)/([^/]+)/([^/.]+)(?:[.]sql|/(.+))$') AS found, file,
  toUInt32OrDefault(found[1], toUInt32(1)) AS shard, toUInt32OrDefault(found[2], toUInt32(1)) AS replica, found[3] = 'data' AS is_data,
  decodeURLComponent(found[4]) AS database, decodeURLComponent(found[5]) AS table, found[6] AS inside
FROM (SELECT extractAll(xml, '<name>([^<]*)<') AS file FROM s3(concat({url:String}, '/', {name:String}, '/.backup'), 'RawBLOB', 'xml String'))
ARRAY JOIN file WHERE notEmpty(found) AND database != 'system'
