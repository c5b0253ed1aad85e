-- One line for each pod: its name and uid, whether it has this revision's template, whether it is ready, how often it has restarted,
-- the number of the container that ended last (the first is 0, and none is -1), how that ended, and what the pod is waiting for.
WITH arrayFirst(c -> JSONExtractString(c, 'name') = 'clickhouse', JSONExtractArrayRaw(item, 'status', 'containerStatuses')) AS container,
  arrayFirst(c -> JSONExtractString(c, 'type') = 'PodScheduled', JSONExtractArrayRaw(item, 'status', 'conditions')) AS scheduled,
  JSONExtractInt(container, 'restartCount') AS restarts
SELECT JSONExtractString(item, 'metadata', 'name'), JSONExtractString(item, 'metadata', 'uid'),
  position(item, {digest:String}) > 0, toUInt8(JSONExtractBool(container, 'ready')), restarts,
  if(JSONHas(container, 'lastState', 'terminated'), restarts - (NOT JSONHas(container, 'state', 'waiting')), -1),
  JSONExtractInt(container, 'lastState', 'terminated', 'exitCode'),
  replaceAll(concat(JSONExtractString(container, 'state', 'waiting', 'message'), JSONExtractString(scheduled, 'message')), '\n', ' ')
FROM items
