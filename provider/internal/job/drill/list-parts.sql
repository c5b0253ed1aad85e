-- One line for each file of each MergeTree part: a number for the part, its folder, the file's path in it, its size, and each object's size and key.
-- Replicas list the same objects under folders of their own, and those are read once.
WITH files AS (
    SELECT extractGroups(file, '^((?:shards/[0-9]+/replicas/[0-9]+/)?data/[^/]+/[^/]+/[^/]+)/(.+)$') AS path, sum(bytes) AS size,
      arrayStringConcat(arrayMap(piece -> concat('\t', toString(piece.2), '\t', piece.3), arraySort(groupArrayIf((place, bytes, key), key != '')))) AS objects
    FROM (@pieces) GROUP BY file HAVING notEmpty(path)),
  parts AS (
    SELECT min(folder) AS part, lines FROM (
      SELECT path[1] AS folder, arraySort(groupArray(concat(path[2], '\t', toString(size), objects))) AS lines
      FROM files GROUP BY folder HAVING countIf(path[2] = 'checksums.txt') > 0)
    GROUP BY lines)
SELECT number, part, arrayJoin(lines) FROM (SELECT row_number() OVER (ORDER BY part) AS number, part, lines FROM parts) ORDER BY number;
SELECT 'end'
