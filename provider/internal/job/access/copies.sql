-- The tables that the other queries share. Those give three columns: an order, a host, and a statement or a problem.
WITH
  '`(?:[^`\\\\]|\\\\.)*`' AS backquoted,
  concat('(?:', backquoted, '|\\w+)') AS identifier,
  concat(identifier, '(?:, ', identifier, ')*') AS identifiers,
  concat('`', {fence:String}, '` ON ') AS fence,
  -- Limits move before those whom they limit, and are dropped after them.
  ['ROW POLICY', 'QUOTA', 'SETTINGS PROFILE', 'ROLE', 'USER'] AS kinds,

  -- Each name that SQL made, with the hosts that have it on their disks. kept_on is empty once Keeper has it.
  copies AS (
    SELECT kind, name, arraySort(groupUniqArrayIf(host, storage = 'local_directory')) AS disks, max(storage = 'replicated') AS in_keeper,
      max(storage NOT IN ('local_directory', 'replicated')) AS is_declared, if(in_keeper, '', disks[1]) AS kept_on, length(disks) + in_keeper AS total
    FROM entities GROUP BY kind, name HAVING total > 0),

  -- Each line of a definition, with the name that it belongs to. A grant of several roles becomes one line for each.
  -- A grant does not say whether it is to a user or to a role, so both have the kind GRANTEE here.
  parsed AS (
    WITH
      token -> if(token IN ('', '*') OR startsWith(token, '`'), token, concat('`', token, '`')) AS quoted,
      extractGroups(line, concat('^CREATE (USER|ROLE|QUOTA|SETTINGS PROFILE|ROW POLICY) (', identifier, ')(?: ON (', identifier, ')[.](', identifier, '|[*]))?')) AS head,
      extractGroups(line, concat('^GRANT (', identifiers, ')( TO ', identifier, '(?: WITH ADMIN OPTION)?)$')) AS roles
    SELECT host, of_keeper, notEmpty(head) AS is_create, if(head[1] IN ('', 'USER', 'ROLE'), 'GRANTEE', head[1]) AS family,
      multiIf(head[1] = 'ROW POLICY', concat(quoted(head[2]), ' ON ', quoted(head[3]), '.', quoted(head[4])), is_create, quoted(head[2]),
        quoted(extract(line, concat(' (?:TO|FROM) (', identifier, ')(?: WITH \\w+ OPTION)?$')))) AS name,
      arrayJoin(if(empty(roles), [''], extractAll(roles[1], identifier))) AS word, quoted(word) AS role,
      if(word = '', line, concat('GRANT ', word, roles[2])) AS text
    FROM lines),

  -- What each host shows of Keeper's copy of a name, and of its own. A host leaves out a reference to an id that it does not have.
  shown AS (
    SELECT host, family, name, text, is_create, role, countIf(of_keeper) > 0 AS is_keepers, countIf(NOT of_keeper) > countIf(of_keeper) AS is_own
    FROM parsed GROUP BY host, family, name, text, is_create, role),
  views AS (
    SELECT c.kind AS kind, c.name AS name, c.disks AS disks, c.in_keeper AS in_keeper, c.kept_on AS kept_on, c.total AS total,
      s.host AS host, s.text AS text, s.is_create AS is_create, s.role AS role, s.is_keepers AS is_keepers, s.is_own AS is_own
    FROM copies AS c JOIN shown AS s ON c.name = s.name AND if(c.kind IN ('USER', 'ROLE'), 'GRANTEE', c.kind) = s.family),

  -- Keeper's copy in full: the CREATE of the host that knows most of its references, and the grants that any host shows.
  kept AS (
    SELECT kind, name, argMaxIf(text, length(replaceAll(text, ' NONE', '')), is_create) AS creation,
      groupUniqArrayIf(text, NOT is_create) AS grants, groupUniqArrayIf(text, role != '') AS role_grants
    FROM views WHERE is_keepers GROUP BY kind, name),
  policies AS (
    SELECT name, any(target) AS on_table, max(is_permissive) AS permits, max(to_all) AS is_for_all, groupUniqArray(host) AS seen_on,
      groupUniqArrayArray(extractAll(grantees, backquoted)) AS named, max(storage = 'local_directory') AS is_on_disk
    FROM entities WHERE kind = 'ROW POLICY' AND storage IN ('local_directory', 'replicated') AND NOT startsWith(name, fence) GROUP BY name)
