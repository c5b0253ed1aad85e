SELECT shards FROM s3({url:String}, 'TSV', 'shards UInt32')
