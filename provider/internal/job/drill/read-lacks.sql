SELECT line FROM s3(concat({url:String}, '/', {name:String}, '/.partia?'), 'LineAsString');
SELECT 'end'
