-- Each server makes the folder of its DDL queue. Without that setting, the query would retry for minutes.
SELECT if(count() > 0, 'ok', 'finds nothing in Keeper') FROM system.zookeeper WHERE path = '/' SETTINGS insert_keeper_max_retries = 0
