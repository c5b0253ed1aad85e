SELECT if(count() = {hosts:UInt32}, 'ok', concat('sees ', toString(count()), ' of ', toString({hosts:UInt32}), ' hosts'))
FROM clusterAllReplicas({cluster:String}, system.one) SETTINGS skip_unavailable_shards = 0
