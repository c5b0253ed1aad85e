-- The installation's uid, and how far the operator is with this revision. It tries an aborted Keeper again at once, so the list of ended tasks shows that.
-- When it ends its work on an earlier revision, it reports the newest as Completed. The list of started tasks shows that.
SELECT JSONExtractString(body, 'metadata', 'uid'),
  multiIf(JSONExtractString(body, 'spec', 'taskID') != {task:String}, 'Superseded',
    JSONExtractString(body, 'status', 'taskID') != {task:String}, 'Unseen',
    JSONExtractString(body, 'status', 'status') = 'Completed', if(has(JSONExtract(body, 'status', 'taskIDsStarted', 'Array(String)'), {task:String}), 'Completed', 'Skipped'),
    JSONExtractString(body, 'status', 'status') = 'Aborted' OR has(JSONExtract(body, 'status', 'taskIDsCompleted', 'Array(String)'), {task:String}), 'Aborted',
    'InProgress')
FROM reply
