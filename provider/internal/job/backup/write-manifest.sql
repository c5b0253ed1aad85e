INSERT INTO FUNCTION s3(concat({url:String}, '/', {name:String}, '/.manifest'), 'JSONEachRow', @manifest-columns)
SELECT * FROM (@count);
SELECT 'ok'
