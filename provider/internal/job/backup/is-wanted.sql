(NOT has(splitByChar(' ', {left_out:String}), name) AND ({databases:String} = '' OR has(splitByChar(' ', concat({databases:String}, ' pulumi_schema')), name)))
