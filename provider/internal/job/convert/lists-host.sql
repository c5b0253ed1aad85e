SELECT if(count() > 0, 'yes', 'no') FROM system.clusters WHERE splitByChar('.', host_name)[1] = {host:String} AND NOT startsWith(cluster, 'all-')
