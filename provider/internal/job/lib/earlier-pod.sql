WITH JSONExtractString(item, 'metadata', 'name') AS name, (JSONExtractString(item, 'metadata', 'creationTimestamp'), name) AS turn
SELECT if(count() = 0 OR min(turn).2 = {pod:String}, 'none', min(turn).2) FROM items WHERE JSONExtractString(item, 'status', 'phase') IN ('Pending', 'Running')
