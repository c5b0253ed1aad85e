SELECT shard, replica, database, table, rows, saved FROM s3(concat({url:String}, '/', {name:String}, '/.manifest'), 'JSONEachRow', @manifest-columns)
