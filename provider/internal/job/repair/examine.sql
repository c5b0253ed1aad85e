-- starting: it cannot tell yet. if-listed: Keeper must be asked too, which a host that has never had one could not do.
-- empty: it has no table. It may have lost its volume before volumes were marked.
WITH (SELECT count() FROM system.replicas WHERE is_session_expired) + (SELECT count() FROM system.asynchronous_loader WHERE status = 'PENDING') AS starting,
  (SELECT count() FROM system.replicas WHERE is_readonly) + (SELECT count() FROM system.databases WHERE engine = 'Replicated') AS doubtful,
  (SELECT count() FROM merge('system', '^(detached_)?tables$') WHERE database IN (
    SELECT name FROM system.databases WHERE engine IN ('Atomic', 'Ordinary', 'Replicated') AND name NOT IN ('system', 'pulumi_internal'))) AS owned
SELECT multiIf(starting > 0, 'starting', concat(if(owned = 0, 'empty', 'whole'), if(doubtful > 0, ' if-listed', '')))
