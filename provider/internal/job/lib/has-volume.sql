SELECT count() FROM items WHERE JSONExtractString(item, 'metadata', 'name') = {claim:String} AND JSONExtractString(item, 'status', 'phase') NOT IN ('Pending', 'Lost')
