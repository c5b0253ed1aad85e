SELECT if(JSONHas(body, 'items') AND JSONLength(body, 'items') = 0, 'ok', 'running') FROM reply
