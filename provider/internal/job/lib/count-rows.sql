SELECT ifNull(sum(total_rows), 0) FROM ALL_TABLES
WHERE NOT has(splitByChar(' ', {left_out:String}), database) AND ({databases:String} = '' OR has(splitByChar(' ', {databases:String}), database))
