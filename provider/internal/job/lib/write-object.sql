-- A plain INSERT starts with a HEAD request, whose refusal has no reason in it.
INSERT INTO FUNCTION s3({url:String}, 'TSV', 'n UInt8') SETTINGS s3_truncate_on_insert = 1 SELECT 1;
SELECT 'ok'
