SELECT if(zookeeperSessionUptime() > 0, 'yes', 'no')
