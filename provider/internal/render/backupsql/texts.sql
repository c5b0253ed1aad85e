-- The text of each file of the backup whose name matches {pattern}. Files that are alike share one object, which is read once.
WITH (SELECT groupArray((file, place, key)) FROM (@pieces) WHERE match(file, {pattern:String}) AND key != '') AS wanted
SELECT piece.1 AS file, arrayStringConcat(arrayMap(each -> each.2, arraySort(groupArray((piece.2, content))))) AS text
FROM (SELECT arrayJoin(wanted) AS piece) AS listed JOIN (
  SELECT substring(_path, position(_path, concat('/', {name:String}, '/')) + 1) AS key, content
  FROM s3(concat({url:String}, '/', {name:String}, '/**'), 'RawBLOB', 'content String') WHERE key IN (SELECT tupleElement(arrayJoin(wanted), 3))
  UNION ALL
  SELECT substring(_path, position(_path, concat('/', {base:String}, '/')) + 1) AS key, content
  FROM s3(concat({url:String}, '/', {base:String}, if({base:String} = {name:String}, '/none/*', '/**')), 'RawBLOB', 'content String')
  WHERE key IN (SELECT tupleElement(arrayJoin(wanted), 3))
) AS stored ON piece.3 = stored.key GROUP BY file
