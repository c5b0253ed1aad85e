-- forgotten: Keeper lists other replicas of one of this host's tables or databases, and not this one.
-- empty: it has no table. It may have lost its volume before volumes were marked.
WITH (SELECT countIf(total_replicas > 0 AND NOT mapContains(replica_is_active, replica_name)) FROM system.replicas
    WHERE (database, table) IN (SELECT database, table FROM system.replicas WHERE is_readonly AND NOT is_session_expired)) AS tables,
  (SELECT count() FROM (
    SELECT cluster FROM system.clusters WHERE database_replica_name != '' GROUP BY cluster
    HAVING countIf(match(database_replica_name, concat(getMacro('replica'), '($|[^0-9])'))) = 0
      AND cluster IN (SELECT name FROM system.databases WHERE position(engine_full, '{replica}') > 0))) AS databases,
  (SELECT count() FROM merge('system', '^(detached_)?tables$') WHERE database IN (
    SELECT name FROM system.databases WHERE engine IN ('Atomic', 'Ordinary', 'Replicated') AND name NOT IN ('system', 'pulumi_internal'))) AS owned
SELECT multiIf(tables + databases > 0, 'forgotten', owned = 0, 'empty', 'whole')
