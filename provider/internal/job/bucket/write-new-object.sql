-- A backup starts as this does, by asking for a key that is not there. AWS refuses that unless the login may list the key.
INSERT INTO FUNCTION s3({url:String}, 'TSV', 'n UInt8') SELECT 1
