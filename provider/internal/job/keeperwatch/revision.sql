-- The installation's uid, and how far the operator is with this revision. It tries an aborted Keeper again at once, so the list of ended tasks shows that.
SELECT JSONExtractString(body, 'metadata', 'uid'),
  multiIf(JSONExtractString(body, 'spec', 'taskID') != {task:String}, 'Superseded',
    JSONExtractString(body, 'status', 'taskID') != {task:String}, 'Unseen',
    JSONExtractString(body, 'status', 'status') = 'Completed', 'Completed',
    JSONExtractString(body, 'status', 'status') = 'Aborted' OR has(JSONExtract(body, 'status', 'taskIDsCompleted', 'Array(String)'), {task:String}), 'Aborted',
    'InProgress')
FROM reply
