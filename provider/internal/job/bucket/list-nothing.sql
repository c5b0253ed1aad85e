SELECT if(count() = 0, 'ok', 'wrong') FROM s3({url:String}, 'One')
