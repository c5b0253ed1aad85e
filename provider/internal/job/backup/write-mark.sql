INSERT INTO FUNCTION s3({url:String}, 'TSV', 'text String') SELECT {text:String};
SELECT 'ok'
