-- Another Job may have run the statement since the record was read.
SELECT count() FROM system.tables WHERE database = 'pulumi_schema' AND name = {view:String}
