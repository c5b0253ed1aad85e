-- 1 if the operator has begun a task on the installation, and has neither completed nor aborted it.
SELECT countIf(JSONExtractString(item, 'status', 'taskID') AS task != '' AND NOT has(JSONExtract(item, 'status', 'taskIDsCompleted', 'Array(String)'), task)) FROM items
