-- Makes the table `tables` of the hosts' surveys. An inner table goes by the name of its view, as the two are replaced together.
CREATE TABLE found ENGINE = Memory AS
WITH '(?:`(?:[^`\\\\]|\\\\.)*`|\\w+)' AS word, concat(word, '\\.', word) AS full_name, concat('^CREATE [A-Z ]+? ', full_name) AS head
SELECT *, extract(definition, concat('^CREATE [A-Z ]+? (', full_name, ')')) AS title, replaceRegexpOne(definition, head, '') AS body,
  if(engine = 'MaterializedView', extract(body, concat('^[^(]*? TO (', full_name, ')')), '') AS target,
  engine = 'MaterializedView' AND startsWith(body, ' REFRESH ') AS is_refreshed
FROM file('surveys/*', TSVWithNamesAndTypes);

CREATE TABLE parsed ENGINE = Memory AS
WITH position(t.body, concat(') ENGINE = ', t.engine_full)) AS end_of_columns
SELECT t.host AS host, extract(t.host, '(\\d+)-\\d+$') AS shard, t.database AS database, t.database_engine = 'Replicated' AS is_in_replicated_database,
  v.name != '' AS is_view, if(is_view, v.name, t.name) AS name, if(is_view, v.title, t.title) AS title, if(is_view, v.uuid, t.uuid) AS uuid,
  -- These are of the table that holds the rows.
  t.name AS store, t.title AS store_title, t.uuid AS store_uuid, t.engine AS engine, t.engine_full AS engine_full, t.keeper_path AS keeper_path,
  t.has_rows AS has_rows, t.partitions AS partitions, t.has_detached_parts AS has_detached_parts,
  t.is_mutating AS is_mutating, t.has_failing_mutation AS has_failing_mutation, t.has_views OR v.has_views AS has_views,
  -- Two parts may be byte for byte alike, so each gets a number.
  arrayMap((part, number) -> cityHash64(part, number), t.parts, arrayEnumerateUniq(t.parts)) AS parts,
  substring(t.body, 1, end_of_columns) AS columns,
  -- What follows the engine: a table's comment, or a view's definer and query.
  if(is_view,
    extract(v.body, '^(?:\'(?:[^\'\\\\]|\\\\.)*\'|`(?:[^`\\\\]|\\\\.)*`|[^\'`])*?( (?:DEFINER = |SQL SECURITY |AS \\(*(?:SELECT|WITH) ).*)$'),
    substring(t.body, end_of_columns + length(') ENGINE = ') + length(t.engine_full))) AS ending,
  position(columns, ', CONSTRAINT pulumi_fence CHECK 0') > 0 AS is_fenced,
  is_view OR t.title IN (SELECT target FROM found) AS is_fed_by_view,
  t.engine LIKE 'Replicated%MergeTree' AS is_replicated,
  -- A refresh puts a new table in place of the old one. A definition with a hidden password cannot be copied.
  t.engine LIKE '%MergeTree' AND NOT is_replicated AND t.database_engine IN ('Atomic', 'Replicated') AND (is_view OR NOT startsWith(t.name, '.'))
    AND NOT v.is_refreshed AND t.title NOT IN (SELECT target FROM found WHERE is_refreshed AND NOT match(body, '^[^(]* APPEND TO '))
    AND end_of_columns > 0 AND position(concat(t.engine_full, ending), '\'[HIDDEN]\'') = 0 AS is_plain,
  -- The spare name is the copy's until the exchange, and the old table's after it.
  match(name, '^pulumi_convert_[0-9A-F]{32}$') AS is_spare, if(is_spare, name, concat('pulumi_convert_', hex(sipHash128(name)))) AS spare_name,
  is_plain AND NOT is_spare AS is_due
FROM found AS t
LEFT JOIN (SELECT *, concat('.inner_id.', uuid) AS inner_name FROM found WHERE engine = 'MaterializedView') AS v
  ON v.host = t.host AND v.database = t.database AND v.inner_name = t.name;

CREATE TABLE tables ENGINE = Memory AS
SELECT *,
  -- A statement is sent to one host of those that pass it on to each other.
  host = min(host) OVER (PARTITION BY multiIf(is_in_replicated_database, store_uuid, is_replicated, keeper_path, concat(host, store_uuid))) AS is_sender,
  -- All replicas get the definition of the one that is replicated already, or else of the one with the rows.
  argMax((is_replicated, is_view, uuid, store_uuid, columns, engine_full, ending), (is_replicated, has_rows, is_plain, host)) OVER replicas AS model,
  groupArrayIf(host, is_replicated OR is_plain AND has_rows) OVER replicas AS holders, max(is_due) OVER replicas AS is_due_anywhere,
  is_spare AND engine = 'MaterializedView' AND NOT max(is_spare AND is_view) OVER pair AS is_half_dropped,
  anyIf(title, NOT is_spare) OVER pair AS own_title,
  anyIf(parts, is_replicated) OVER pair AS new_parts, anyIf(partitions, is_replicated) OVER pair AS new_partitions,
  -- The proof: the Replicated table of this pair has each part of this one, and nothing else would go with this one.
  max(is_replicated) OVER pair AND arrayUniq(arrayConcat(parts, new_parts)) = length(new_parts) AND NOT is_mutating AND NOT has_detached_parts AS is_copied
FROM parsed
WINDOW replicas AS (PARTITION BY shard, database, name), pair AS (PARTITION BY host, database, spare_name)
