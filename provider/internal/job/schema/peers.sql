SELECT concat('peers:', arrayStringConcat(groupArray(host_name), ' ')) FROM system.clusters
WHERE cluster = {cluster:String} AND shard_num = 1 AND host_name != {host:String}
