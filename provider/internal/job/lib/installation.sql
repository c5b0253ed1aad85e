-- The operator's status is stale until it carries this revision's taskID.
SELECT multiIf(JSONExtractString(body, 'spec', 'taskID') NOT IN ('', {task:String}), 'Superseded',
    JSONExtractString(body, 'status', 'taskID') = {task:String}, JSONExtractString(body, 'status', 'status'), 'Unseen'),
  JSONExtractString(body, 'status', 'errors', 1)
FROM reply
