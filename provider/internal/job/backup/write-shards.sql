-- The restore Job reads this. ClickHouse would restore onto another number of shards with no error, and with rows missing or repeated.
INSERT INTO FUNCTION s3({url:String}, 'TSV', 'shards UInt32') SELECT {shards:UInt32};
SELECT 'ok'
