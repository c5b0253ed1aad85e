-- Says which objects each file of the backup {name} is made of, in order. An empty file has one piece with no key.
-- A file that the backup {base} has, or has the beginning of, is not stored again, and neither is one that is equal to another.
WITH entries AS (
  SELECT folder, extract(entry, '<name>([^<]*)<') AS path, toUInt64(extract(entry, '<size>([^<]*)<')) AS size, extract(entry, '<checksum>([^<]*)<') AS checksum,
    if(position(entry, '<use_base>true<') = 0, 0, toUInt64OrDefault(extract(entry, '<base_size>([^<]*)<'), size)) AS base_size,
    coalesce(nullIf(extract(entry, '<base_checksum>([^<]*)<'), ''), checksum) AS base_checksum,
    concat(folder, '/', coalesce(nullIf(extract(entry, '<data_file>([^<]*)<'), ''), path)) AS object
  FROM (
    SELECT extract(_path, '([^/]+)/[.]backup$') AS folder, extractAll(xml, '<file>(.*?)</file>') AS entry
    FROM s3(concat({url:String}, '/', if({name:String} = {base:String}, {name:String}, concat('{', {name:String}, ',', {base:String}, '}')), '/.backup'), 'RawBLOB', 'xml String'))
  -- With the function arrayJoin, 24.8 would keep a copy of the whole text for each file.
  ARRAY JOIN entry)
SELECT path AS file, 2 AS place, if(size = 0, '', object) AS key, toUInt64(size - base_size) AS bytes
FROM entries WHERE folder = {name:String} AND (size > base_size OR size = 0)
UNION ALL
SELECT own.path, 1, if(kept.object = '', concat({base:String}, '/', own.path), kept.object), toUInt64(own.base_size)
FROM (SELECT * FROM entries WHERE folder = {name:String} AND base_size > 0) AS own
ANY LEFT JOIN (SELECT checksum, object FROM entries WHERE folder = {base:String}) AS kept ON own.base_checksum = kept.checksum
