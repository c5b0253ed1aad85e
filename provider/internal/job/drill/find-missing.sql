SELECT concat('the file ', file, if(stored.key = '', ' is missing', concat(' has ', toString(stored.size), ' bytes, not ', toString(bytes))), ' (the object ', listed.key, ')')
FROM (@pieces) AS listed ANY LEFT JOIN (
  SELECT substring(_path, position(_path, concat('/', folder, '/')) + 1) AS key, assumeNotNull(size) AS size FROM (
    SELECT {name:String} AS folder, _path, _size AS size FROM s3(concat({url:String}, '/', {name:String}, '/**'), 'One')
    UNION ALL
    SELECT {base:String}, _path, _size FROM s3(concat({url:String}, '/', {base:String}, '/**'), 'One') WHERE {base:String} != {name:String})
) AS stored ON listed.key = stored.key
WHERE listed.key != '' AND stored.size != bytes ORDER BY file LIMIT 100;
SELECT 'end'
