SELECT line FROM (
  @quoting
  SELECT 0 AS step, 'SYSTEM FLUSH ASYNC INSERT QUEUE;' AS line
  UNION ALL
  SELECT 1 + (engine = 'Distributed'), concat(if(engine = 'Buffer', 'OPTIMIZE TABLE ', 'SYSTEM FLUSH DISTRIBUTED '), identifier(database), '.', identifier(name), ';')
  FROM system.tables WHERE engine IN ('Buffer', 'Distributed') AND database IN (SELECT name FROM system.databases WHERE engine IN ('Atomic', 'Ordinary', 'Replicated'))
) ORDER BY step
