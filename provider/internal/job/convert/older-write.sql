-- A query that began before the fence does not see it.
SELECT if(count() = 0, 'none', any(query_id)) FROM system.processes
WHERE query_kind IN ('Insert', 'AsyncInsertFlush', 'Alter', 'Delete', 'Create') AND toUnixTimestamp64Milli(now64()) - elapsed * 1000 <= {fenced_at:Int64}
