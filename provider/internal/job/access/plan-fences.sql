-- A table is fenced if one of its policies moves, or if a user or role is about to change its id.
-- Declared users that none of its policies can apply to are let through.
WITH
  (SELECT groupUniqArray(name) FROM entities WHERE kind = 'USER' AND storage NOT IN ('local_directory', 'replicated')) AS declared_users,
  (SELECT groupUniqArray(name) FROM entities WHERE kind = 'ROLE' AND storage NOT IN ('local_directory', 'replicated')) AS declared_roles
SELECT 1, (SELECT min(host) FROM entities), concat('CREATE ROW POLICY IF NOT EXISTS ', fence, on_table,
  ' USING throwIf(1, ''This table is closed while its row policies move to Keeper. If that lasts, run pulumi up.'') AS RESTRICTIVE TO ALL',
  if(for_all OR hasAny(limited, declared_roles) OR empty(arrayFilter(user -> NOT has(limited, user), declared_users) AS others), '', concat(' EXCEPT ', arrayStringConcat(others, ', '))))
FROM (SELECT on_table, max(is_for_all) AS for_all, groupUniqArrayArray(named) AS limited, max(is_on_disk) AS moves FROM policies GROUP BY on_table)
WHERE moves OR (SELECT count() FROM copies WHERE kind IN ('USER', 'ROLE') AND total > 1) > 0
