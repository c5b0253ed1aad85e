WITH
  -- Only one table is looked up in Keeper, as that takes several requests.
  (SELECT countIf(total_replicas > 0 AND NOT mapContains(replica_is_active, replica_name)) FROM system.replicas
    WHERE (database, table) IN (SELECT database, table FROM system.replicas WHERE is_readonly AND NOT is_session_expired LIMIT 1)) AS forgotten,
  (SELECT count() FROM system.replicas WHERE is_readonly) + (SELECT count() FROM system.asynchronous_loader WHERE status = 'PENDING') AS starting,
  -- A fetch that has failed is not waited for: its peer may be away.
  (SELECT count() FROM system.replication_queue WHERE type IN ('GET_PART', 'ATTACH_PART', 'DROP_RANGE', 'DROP_PART', 'REPLACE_RANGE')
    AND create_time <= now() - uptime() AND last_exception = '') AS missed
SELECT multiIf(
  forgotten > 0, 'behind, as Keeper no longer lists it. Run pulumi up with a new reconcileId',
  starting > 0 AND uptime() < 20, 'behind, as its tables are starting',
  missed > 0, 'behind, and fetches what it has missed',
  starting > 0, 'unsure',
  'ok')
