-- The copy has four lines:
-- 1. What tells this tree from another, whether pulumi up has restored it, the number of entities, and the number of its last change.
-- 2. and 3. The statements that fence the tables which have policies, and that lift those fences.
-- 4. The nodes, as JSON: a list of pairs of a path and a value in hex.
WITH
  (SELECT groupArray((path, name, value, toUnixTimestamp(ctime), czxid, greatest(mzxid, pzxid))) FROM system.zookeeper
    WHERE path IN ('ROOT', 'ROOT/uuid', 'ROOT/U', 'ROOT/R', 'ROOT/S', 'ROOT/P', 'ROOT/Q', 'ROOT/M')) AS nodes,
  arrayFirst(node -> node.1 = 'ROOT' AND node.2 = 'uuid', nodes) AS tree,
  (WITH text -> concat('`', replaceAll(replaceAll(substring(toString([text]), 3, -2), '\\''', ''''), '`', '\\`'), '`') AS quoted
    SELECT arrayStringConcat(arraySort(groupUniqArray(concat(quoted(database), '.', if(table = '', '*', quoted(table))))), ', ')
    FROM system.row_policies WHERE storage = 'replicated') AS tables
SELECT arrayStringConcat([
  concat(toString(tree.4), '-', toString(tree.5), ' ', toString(arrayExists(node -> node.1 = 'ROOT' AND node.2 = 'restored', nodes)), ' ',
    toString(arrayCount(node -> node.1 = 'ROOT/uuid', nodes)), ' ', toString(arrayMax(arrayPushBack(nodes.6, 0)))),
  if(tables = '', 'SELECT 1', concat('CREATE ROW POLICY IF NOT EXISTS pulumi_lost ON ', tables, ' IN pulumi USING throwIf(1, ''This table is closed, as Keeper has lost ',
    'its row policies. Run pulumi up.'') AS RESTRICTIVE TO ALL EXCEPT pulumi_jobs')),
  if(tables = '', 'SELECT 1', concat('DROP ROW POLICY IF EXISTS pulumi_lost ON ', tables, ' FROM pulumi')),
  toJSONString(arraySort(arrayMap(node -> [concat(node.1, '/', node.2), hex(node.3)], arrayFilter(node -> node.1 != 'ROOT', nodes))))], '\n')
