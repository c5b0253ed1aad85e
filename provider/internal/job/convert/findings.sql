-- Prints what stands in the way: its kind, the host, and a sentence for the user.
WITH (SELECT max(is_due) FROM tables) AS is_any_due, (SELECT groupArray((title, body)) FROM found WHERE position(body, '.inner_id.') > 0) AS readers,
  arrayFirst(reader -> position(reader.2, store) > 0, readers).1 AS reader
SELECT finding.1, host, finding.3 FROM tables
ARRAY JOIN [
  ('problem', is_due AND has_rows AND length(holders) > 1, concat(
    title, ' has separate rows on ', arrayStringConcat(arraySort(holders), ' and '), ', and one replica''s would replace the others''. ',
    'Move them to one host with INSERT … SELECT FROM remote(…), which must be the one with a Replicated table if any has, and TRUNCATE the table on the others.')),
  ('problem', is_due AND has_detached_parts, concat(
    store_title, ' has detached parts on ', host, ', which would be deleted with the old table. ',
    'See system.detached_parts, and use ALTER TABLE … ATTACH PART or DROP DETACHED PART.')),
  ('problem', is_due AND has_failing_mutation AND NOT is_fenced, concat(
    store_title, ' has a mutation that keeps failing on ', host, '. See system.mutations, and end it with KILL MUTATION.')),
  ('problem', is_due AND is_view AND reader != '', concat(
    reader, ' names the inner table of ', title, ', which will get another name. Drop it, and create it again after the update.')),
  ('problem', is_any_due AND has_views AND engine IN ('Kafka', 'RabbitMQ', 'NATS', 'S3Queue', 'AzureQueue', 'FileLog'), concat(
    title, ' on ', host, ' inserts in the background, where this Job cannot wait for it. ',
    'Run DETACH TABLE … PERMANENTLY on it, and ATTACH TABLE after the update.')),
  ('mutating', is_due AND is_mutating, concat(
    store_title, ' has an unfinished mutation or lightweight update on ', host, '. ',
    'Wait for it, end it with KILL MUTATION, or run ALTER TABLE … APPLY PATCHES.')),
  ('left', has_rows AND NOT is_plain AND NOT is_replicated, concat(title, ' (', engine, ')')),
  ('uncopied', is_due AND is_fenced AND NOT is_copied, concat(
    title, ' changed on ', host, ' while it was copied. Run pulumi up again, when no ALTER or DELETE is sent to it.')),
  ('kept', is_spare AND is_plain AND NOT is_copied, concat(
    own_title, ' is converted, but ', host, ' no longer has the same parts in it as in the old table, ', title, '. ',
    'Compare the two, copy any rows that are missing, drop the old table, and run pulumi up.'))
] AS finding
WHERE finding.2 ORDER BY title, host
