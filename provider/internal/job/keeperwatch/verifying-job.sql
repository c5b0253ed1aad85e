-- The name and uid of the newest Job that waits for Keeper's members.
SELECT JSONExtractString(item, 'metadata', 'ownerReferences', 1, 'name') AS job, JSONExtractString(item, 'metadata', 'ownerReferences', 1, 'uid')
FROM items WHERE match(job, '-keeper-verify-[0-9a-f]+$') ORDER BY JSONExtractString(item, 'metadata', 'creationTimestamp') DESC LIMIT 1
