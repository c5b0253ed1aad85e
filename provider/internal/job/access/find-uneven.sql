-- If the hosts show Keeper's copy differently, it still refers to a spare copy, and dropping that would end the reference.
SELECT 1, '', concat(kind, ' ', name, ' refers to something that only some hosts have. Set its roles, settings and TO again with ALTER ', kind, ', and run pulumi up.')
FROM views WHERE is_keepers GROUP BY kind, name, text HAVING uniqExact(host) < (SELECT uniqExact(host) FROM entities)
