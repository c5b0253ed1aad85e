-- The text of each file of the backup whose objects match {pattern}.
SELECT file, arrayStringConcat(arrayMap(piece -> piece.2, arraySort(groupArray((place, content))))) AS text
FROM (@pieces) AS listed JOIN (
  SELECT DISTINCT substring(_path, position(_path, concat('/', folder, '/')) + 1) AS key, content FROM (
    SELECT {name:String} AS folder, _path, content FROM s3(concat({url:String}, '/', {name:String}, '/', {pattern:String}), 'RawBLOB', 'content String')
    UNION ALL
    SELECT {base:String}, _path, content FROM s3(concat({url:String}, '/', {base:String}, '/', {pattern:String}), 'RawBLOB', 'content String'))
) AS stored USING key GROUP BY file
