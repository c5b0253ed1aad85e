SELECT if(arrayAll(key -> JSONExtractString(body, 'data', key) = JSONExtractString(file('configmap.json'), 'data', key), ['pending', 'shown']), 'ok', 'unchanged') FROM reply
