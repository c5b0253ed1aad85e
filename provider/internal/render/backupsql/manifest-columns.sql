'shard UInt32, replica UInt32, database String, table String, rows Int64, saved String'
