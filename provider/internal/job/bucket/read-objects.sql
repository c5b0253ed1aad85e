SELECT if(sum(n) = 1, 'ok', 'wrong') FROM s3({url:String}, 'TSV', 'n UInt8')
