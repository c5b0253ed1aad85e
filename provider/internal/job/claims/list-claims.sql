-- A line for each data claim that has never bound and has no class, and for each that has a volume of another class. Then the line "end".
WITH JSONExtractString(item, 'metadata', 'name') AS name, JSONExtractString(item, 'spec', 'storageClassName') AS class,
  JSONExtractString(item, 'spec', 'volumeName') != '' AS has_volume,
  multiIf(NOT startsWith(name, {prefix:String}) OR NOT match(substring(name, length({prefix:String}) + 1), '^[0-9]+-[0-9]+-0$'), '',
    has_volume AND class != {class:String}, concat('other ', name, ' is bound with ', if(class = '', 'no class', concat('the class ', class))),
    NOT has_volume AND NOT JSONHas(item, 'spec', 'storageClassName'), concat('waiting ', name), '') AS line
SELECT arrayJoin(arrayPushBack(groupArrayIf(line, line != ''), 'end')) FROM items
