SELECT sum(length(body)) FROM url({url:String}, 'RawBLOB', 'body String')
