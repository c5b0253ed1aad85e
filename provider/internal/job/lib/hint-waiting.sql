-- What a pod that is not ready is waiting for. One that names an obstacle comes first.
WITH JSONExtractString(arrayFirst(c -> JSONExtractString(c, 'type') = 'PodScheduled', JSONExtractArrayRaw(item, 'status', 'conditions')), 'message') AS unscheduled,
  arrayFirst(c -> NOT JSONExtractBool(c, 'ready'),
    arrayConcat(JSONExtractArrayRaw(item, 'status', 'initContainerStatuses'), JSONExtractArrayRaw(item, 'status', 'containerStatuses'))) AS container,
  JSONExtractString(container, 'state', 'waiting', 'reason') AS cause,
  JSONExtractString(container, 'state', 'waiting', 'message') AS detail,
  JSONExtractString(item, 'metadata', 'name') AS pod,
  multiIf(JSONHas(item, 'metadata', 'deletionTimestamp'), 'is stopping',
    unscheduled ILIKE '%volume%', concat('waits for a volume: ', unscheduled),
    unscheduled != '', concat('waits for a node: ', unscheduled),
    NOT JSONHas(item, 'spec', 'nodeName'), 'waits for its volume to be made',
    cause LIKE '%Image%', concat('waits for an image: ', detail),
    detail != '', concat('cannot start: ', detail),
    cause != '' OR NOT JSONHas(item, 'status', 'containerStatuses'), 'waits for its volume to be mounted and its image to be pulled',
    container != '', 'is starting, or catching up', '') AS state
SELECT concat(pod, ' ', state) FROM items WHERE state != '' ORDER BY unscheduled = '' AND detail = '', pod LIMIT 1
