-- The version, then ok or the first name that is a setting of users or is close to a setting of the server.
WITH (SELECT groupArray(name) FROM system.server_settings) AS known,
  arraySort(other -> editDistance(other, given), known)[1] AS nearest,
  given IN (SELECT name FROM system.settings WHERE NOT is_obsolete) AS per_user
SELECT version(), if(count() = 0, 'ok', any(concat(given, if(per_user,
  ' is a setting of users, not of the server. Put it in profiles.',
  concat(' is not a server setting. Did you mean ', nearest, '? If not, set it with a file in config.d.')))))
FROM (SELECT arrayJoin(splitByChar(' ', {names:String})) AS given)
WHERE NOT has(known, given) AND (per_user OR editDistance(nearest, given) <= 2)
