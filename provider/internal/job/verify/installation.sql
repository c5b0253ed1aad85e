-- The operator's status is stale until it carries this revision's taskID.
SELECT if(JSONExtractString(body, 'status', 'taskID') = {task:String}, JSONExtractString(body, 'status', 'status'), 'Unseen'),
  JSONExtractString(body, 'status', 'errors', 1)
FROM reply
