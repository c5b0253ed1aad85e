-- Truncating is the only way that SQL has to delete an object.
CREATE TEMPORARY TABLE pulumi_object (n UInt8) ENGINE = S3({url:String}, 'TSV');
TRUNCATE TABLE pulumi_object;
DROP TEMPORARY TABLE pulumi_object;
SELECT 'ok'
