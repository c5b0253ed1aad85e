-- The name is encoded as in a URL, so that it is safe to print and to pass on.
SELECT if(count() = 0, 'none', min(encodeURLComponent(concat(database, '.', table)))) FROM system.detached_tables
WHERE NOT is_permanently AND database != 'system' AND ({databases:String} = '' OR has(splitByChar(' ', {databases:String}), database))
