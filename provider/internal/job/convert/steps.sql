-- Prints the statements that are still to run: the step, the host and the statement. It follows quoting.sql.
name -> concat(identifier(database), '.', identifier(name)) AS beside, beside(name) AS own, beside(spare_name) AS spare, beside(store) AS stored,
  purpose -> toString(reinterpretAsUUID(sipHash128({seed:String}, purpose, database, name))) AS fresh_uuid,
  model.1 AS joins, model.2 AS makes_view, if(joins, model.3, fresh_uuid('table')) AS new_uuid, if(joins, model.4, fresh_uuid('inner')) AS inner_uuid,
  if(makes_view, beside(concat('.inner_id.', new_uuid)), spare) AS copy,
  concat('Replicated', replaceRegexpOne(replaceRegexpOne(model.6, '^(\\w+)(?:\\(\\))?( |$)', '\\1()\\2'), '^(\\w+)\\((\\)?)',
    concat('\\1(\'/clickhouse/tables/{uuid}/{shard}\', \'{replica}\'', if(match(model.6, '^\\w+\\([^)]'), ', ', ''), '\\2'))) AS replicated_engine,
  -- A table's copy has the fence from the start. A view would keep it in its definition for good, so it is made and joined without.
  concat(if(makes_view, replaceOne(model.5, ', CONSTRAINT pulumi_fence CHECK 0', ''), model.5), ' ENGINE = ', if(joins, model.6, replicated_engine)) AS layout,
  -- A Replicated database would run REPLACE PARTITION on each shard, perhaps on a replica without the rows. It does not see a move from outside.
  concat('pulumi_convert.', identifier(fresh_uuid('stage'))) AS stage,
  -- A view drops its inner table without this session's max_table_size_to_drop, so that table goes first.
  arrayMap(table -> concat('DROP TABLE IF EXISTS ', table, ' SYNC'), arrayDistinct([stored, spare])) AS drops,
  -- An insert that one view refuses would stay in its source, and in the other views. So those are fenced too, sources first.
  is_due OR is_replicated AND (has_views OR is_fed_by_view) AND NOT is_due_anywhere AND (SELECT max(is_due AND is_fed_by_view) FROM tables) AS needs_fence,
  has_views + (has_views AND NOT is_fed_by_view) AS upstream,
  concat('ALTER TABLE ', stored, ' DROP CONSTRAINT IF EXISTS pulumi_fence') AS lift
SELECT step.1, host, if(step.1 IN ('unfenced', 'fenced', 'title'), statement, concat('/* ', spare_name, ' */ ', statement, ';')) FROM tables
ARRAY JOIN [
  ('discard', (is_spare AND is_replicated OR is_half_dropped) AND (is_sender OR NOT is_in_replicated_database), drops),
  ('discard', is_due AND is_fenced AND is_mutating, [concat('SYSTEM START MERGES ', stored)]),
  ('discard', is_view AND is_replicated AND is_fenced AND is_due_anywhere, [lift]),
  ('fence', needs_fence AND is_sender AND NOT is_fenced, [concat('ALTER TABLE ', stored, ' ADD CONSTRAINT IF NOT EXISTS pulumi_fence CHECK 0')]),
  ('unfenced', needs_fence AND NOT is_fenced, [title]),
  ('create', is_due AND is_sender, [concat(
    'CREATE ', if(makes_view, 'MATERIALIZED VIEW ', 'TABLE '), spare, ' UUID ', literal(new_uuid),
    if(makes_view, concat(' TO INNER UUID ', literal(inner_uuid)), ''), layout, model.7)]),
  -- Until its own fence, a new view gets rows of inserts that the old one has refused.
  ('clear', is_due AND NOT joins, arrayMap(id -> concat('ALTER TABLE ', copy, ' DROP PARTITION ID ', literal(id)), new_partitions)),
  -- Merges would change the parts that the proof compares.
  ('fill', is_due AND has_rows, arrayConcat(
    [concat('SYSTEM STOP MERGES ', stored), concat('SYSTEM STOP MERGES ', copy)],
    if(is_in_replicated_database,
      arrayConcat(
        ['CREATE DATABASE pulumi_convert ENGINE = Atomic', concat('CREATE TABLE ', stage, ' UUID ', literal(fresh_uuid(host)), layout), concat('SYSTEM STOP MERGES ', stage)],
        arrayMap(id -> concat('ALTER TABLE ', stage, ' REPLACE PARTITION ID ', literal(id), ' FROM ', stored), partitions),
        arrayMap(id -> concat('ALTER TABLE ', stage, ' MOVE PARTITION ID ', literal(id), ' TO TABLE ', copy), partitions),
        ['DROP DATABASE pulumi_convert SYNC']),
      arrayMap(id -> concat('ALTER TABLE ', copy, ' REPLACE PARTITION ID ', literal(id), ' FROM ', stored), partitions)))),
  -- The replica with the rows goes first. Another run then finds only empty tables, which join it.
  (if(has_rows, 'exchange', 'join'), is_due AND is_copied AND is_sender, [concat('EXCHANGE TABLES ', own, ' AND ', spare)]),
  ('drop', is_spare AND is_plain AND is_sender, drops),
  ('lift', is_fenced AND is_sender, [lift]),
  ('fenced', is_fenced, [title]),
  ('title', NOT is_spare, [concat(spare_name, ' ', title)])
] AS step
ARRAY JOIN step.3 AS statement, arrayEnumerate(step.3) AS position
WHERE step.2 ORDER BY if(step.1 = 'fence', -upstream, upstream), database, name, step.1, position
