INSERT INTO FUNCTION s3(concat({url:String}, '/', {name:String}, '/', {file:String}), 'RawBLOB', 'text String') SELECT unhex({text:String});
SELECT 'ok'
