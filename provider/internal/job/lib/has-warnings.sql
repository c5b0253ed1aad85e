SELECT if(JSONExtractString(body, 'data', 'pending') = JSONExtractString(file('configmap.json'), 'data', 'pending'), 'ok', 'unchanged') FROM reply
