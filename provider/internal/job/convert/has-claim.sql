SELECT if(countIf(endsWith(JSONExtractString(item, 'metadata', 'name'), concat('-', {host:String}, '-0'))) > 0, 'yes', 'no') FROM items
