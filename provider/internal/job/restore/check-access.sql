-- Answers none if the backup holds no users and the like, ok if all that they refer to is in it or on this host, and otherwise what is not.
-- Each file has a line of id, type and name for each entity in it, and after DEPENDENCIES such a line for each that those refer to.
WITH
  (SELECT groupArray(text) FROM (@texts) WHERE match(file, '(^|/)data/system/')) AS texts,
  (SELECT groupArray((kind, name)) FROM (
    SELECT 'USER' AS kind, name FROM system.users UNION ALL SELECT 'ROLE', name FROM system.roles
    UNION ALL SELECT 'SETTINGS PROFILE', name FROM system.settings_profiles)) AS present,
  arrayFlatten(arrayMap(text -> extractAll(splitByRegexp('(?m)^DEPENDEN(?:CIE|T)S$', text)[1], '(?m)^([0-9a-f-]{36})\t'), texts)) AS held,
  arrayStringConcat(arrayMap(text -> extract(text, '(?ms)^DEPENDENCIES$(.*?)(?:^DEPENDENTS$|\\z)'), texts), '\n') AS lists,
  arrayFilter(entity -> NOT has(held, entity[1]) AND NOT has(present, (entity[2], entity[3])),
    extractAllGroupsVertical(lists, '([0-9a-f-]{36})\t([A-Z_ ]+)\t([^\n]*)')) AS absent
SELECT multiIf((SELECT count() FROM (@pieces) WHERE match(file, '(^|/)metadata/system/users[.]sql$')) = 0, 'none', empty(absent), 'ok',
  arrayStringConcat(arraySort(arrayDistinct(arrayMap(entity -> concat('the ', lower(entity[2]), ' ', entity[3]), absent))), ' and '))
