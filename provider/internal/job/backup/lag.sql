-- A replica that is written to always has some new parts to fetch, so only older ones count.
SELECT if((SELECT count() FROM system.replicas WHERE is_readonly) + (SELECT count() FROM system.replication_queue
  WHERE type IN ('GET_PART', 'ATTACH_PART', 'REPLACE_RANGE') AND create_time <= now() - {seconds:UInt32}) = 0, 'ok', 'behind')
