WITH
  -- Keeper lists other replicas of a table, and not this one. If it has lost the table, the host is no worse off than its peers.
  (SELECT count() FROM (
    SELECT path, groupArray(name) AS listed FROM system.zookeeper
    WHERE path IN (SELECT concat(zookeeper_path, '/replicas') FROM system.replicas WHERE is_readonly AND NOT is_session_expired) GROUP BY path) AS lists
    JOIN (SELECT concat(zookeeper_path, '/replicas') AS path, replica_name FROM system.replicas) AS tables USING path WHERE NOT has(listed, replica_name)) AS forgotten,
  (SELECT count() FROM system.replicas WHERE is_readonly) + (SELECT count() FROM system.asynchronous_loader WHERE status = 'PENDING') AS starting,
  -- A fetch that has failed is not waited for: its peer may be away. Neither is one that is put off for a larger part, if work on that table
  -- fails. The server would try the larger part for ever, and never get to this one.
  (SELECT count() FROM system.replication_queue WHERE type IN ('GET_PART', 'ATTACH_PART', 'DROP_RANGE', 'DROP_PART', 'REPLACE_RANGE')
    AND create_time <= now() - uptime() AND last_exception = ''
    AND NOT (match(postpone_reason, 'not disjoint|cover') AND (database, table) IN (SELECT database, table FROM system.replication_queue WHERE last_exception != ''))) AS missed
SELECT multiIf(
  forgotten > 0, 'behind, as Keeper no longer lists it. Run pulumi up',
  starting > 0 AND uptime() < 20, 'behind, as its tables are starting',
  missed > 0, 'behind, and fetches what it has missed',
  starting > 0, 'unsure',
  'ok')
