-- A declared name hides the copy that SQL made, which then cannot be moved.
SELECT 1, '', concat(kind, ' ', name, ' is declared, and SQL made it too on ', disks[1], '. Run DROP ', kind, ' ', name, ' FROM local_directory there.')
FROM copies WHERE is_declared AND notEmpty(disks)

UNION ALL
SELECT 2, '', concat(name, ' is both a user and a role, and one of them has several copies, so their grants cannot be compared. Rename the role with ALTER ROLE on each host.')
FROM copies WHERE kind IN ('USER', 'ROLE') GROUP BY name HAVING count() > 1 AND max(total) > 1

UNION ALL
SELECT 3, '', concat(kind, ' ', name, ' is not the same on ', arrayStringConcat(arraySort(groupArray(place)), ' and '), '. Make its definition and grants alike, or run DROP ',
  kind, ' ', name, ' FROM local_directory on each host where it is wrong.')
FROM (
  SELECT kind, name, host AS place, arraySort(groupUniqArray(text)) AS definition FROM views WHERE is_own AND has(disks, host) GROUP BY kind, name, host
  UNION ALL SELECT kind, name, 'Keeper', arraySort(arrayPushBack(grants, creation)) FROM kept) AS found
GROUP BY kind, name HAVING uniqExact(definition) > 1

UNION ALL
SELECT 4, '', concat('the definition of ', kind, ' ', name, ' on ', disk, ' cannot be read. Drop it there, and make it again after pulumi up.')
FROM copies ARRAY JOIN disks AS disk WHERE (kind, name, disk) NOT IN (SELECT kind, name, host FROM views WHERE is_own AND is_create)

UNION ALL
-- Permissive policies add up. Two that no host has together would show a user more rows than any host does. A role may be anyone's.
SELECT 5, '', concat('no host has both ROW POLICY ', a.name, ' and ', b.name, ', and together they could show a user more rows. Run DROP ROW POLICY for one of them on ',
  a.seen_on[1], ' or ', b.seen_on[1], ', and make it again after pulumi up if you want both.')
FROM policies AS a, policies AS b
WHERE a.name < b.name AND a.permits AND b.permits AND NOT hasAny(a.seen_on, b.seen_on)
  AND (a.on_table = b.on_table OR (endsWith(a.on_table, '*') OR endsWith(b.on_table, '*')) AND extract(a.on_table, backquoted) = extract(b.on_table, backquoted))
  AND (a.is_for_all OR b.is_for_all OR hasAny(a.named, b.named) OR hasAny(arrayConcat(a.named, b.named), (SELECT groupArray(name) FROM entities WHERE kind = 'ROLE')))

UNION ALL
-- A connection keeps the ids of the roles that its user had at login. If one is dropped and the user stays, the role's policies end for that connection.
SELECT 6, '', concat('USER ', holder.name, ' has the copy of ROLE ', holder.role, ' on ', any(holder.host), ', which is not the one to keep, so its open connections would lose ',
  'their row policies. Run DROP USER ', holder.name, ' there, and make it again after pulumi up.')
FROM views AS holder JOIN (SELECT * FROM copies WHERE kind = 'ROLE') AS held ON holder.role = held.name
WHERE holder.kind = 'USER' AND if(holder.in_keeper, holder.is_keepers, holder.host = holder.kept_on)
  AND hasAny((SELECT groupUniqArrayArray(named) FROM policies), (SELECT groupArray(name) FROM copies WHERE kind = 'ROLE'))
GROUP BY holder.name, holder.role HAVING min(has(held.disks, holder.host) AND holder.host != held.kept_on)
