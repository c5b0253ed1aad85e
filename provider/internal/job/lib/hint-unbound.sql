-- A data claim that has waited 20 s and will not get a volume of the class that the inputs ask for, and the class that it has, if any.
-- The pause is for a volume that was made by hand, and for a default class that the same update installs.
SELECT JSONExtractString(item, 'metadata', 'name') AS name, JSONExtractString(item, 'spec', 'storageClassName') AS class
FROM items
WHERE startsWith(name, {prefix:String}) AND JSONExtractString(item, 'spec', 'volumeName') = ''
  AND if({class:String} = '', NOT JSONHas(item, 'spec', 'storageClassName'), class != trim(BOTH '\'' FROM {class:String}))
  AND parseDateTimeBestEffortOrZero(JSONExtractString(item, 'metadata', 'creationTimestamp')) <= now() - 20
ORDER BY name LIMIT 1
