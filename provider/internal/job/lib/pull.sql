-- Statements that bring each table's queue up to date with Keeper. A read-only table has no queue to trust, and fails.
SELECT line FROM (
  @quoting
  SELECT concat('SYSTEM SYNC REPLICA ', identifier(database), '.', identifier(table), ' PULL;') AS line FROM system.replicas UNION ALL SELECT 'SELECT 1;')
