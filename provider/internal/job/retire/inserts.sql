SELECT count() FROM system.processes WHERE query_kind = 'Insert' AND toUnixTimestamp(now()) - elapsed <= {since:UInt32}
