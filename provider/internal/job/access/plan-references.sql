-- Repeats each clause that may name a spare copy. A name now means Keeper's copy, so the clause then refers to that one.
-- Roles are granted first, as a default role must be granted already. No clause that is repeated has a password.
WITH (SELECT groupArray(substring(name, 2, -1)) FROM copies WHERE kind IN ('USER', 'ROLE', 'SETTINGS PROFILE') AND total > 1) AS spare
SELECT step.1, (SELECT min(host) FROM entities), step.2
FROM (
  WITH if(kind IN ('ROW POLICY', 'QUOTA'),
    extract(creation, concat(' (TO (?:ALL EXCEPT )?', identifiers, ')$')),
    extract(creation, concat('^CREATE (?:USER|ROLE|SETTINGS PROFILE) ', identifier, '(?:', backquoted, '|''(?:[^''\\\\]|\\\\.)*''|[^`''])*? ((?:DEFAULT ROLE|SETTINGS|GRANTEES|TO) .*)$'))) AS clauses
  SELECT arrayJoin(arrayPushBack(arrayMap(text -> (1, text, text), role_grants), (2, concat('ALTER ', kind, ' ', name, ' ', clauses), clauses))) AS step
  FROM kept WHERE NOT startsWith(name, fence))
WHERE arrayExists(word -> position(step.3, word) > 0, spare)
