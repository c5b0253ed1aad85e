WITH arrayDistinct(arrayFilter(line -> line != '', splitByChar('\n', concat(JSONExtractString(body, 'data', 'pending'), '\n', toValidUTF8(file({file:String})))))) AS lines,
  arrayStringConcat(arrayMap(line -> leftUTF8(line, 1000), arraySlice(lines, 1, 100)), '\n') ||
    if(length(lines) > 100, concat('\nThere are ', toString(length(lines) - 100), ' more warnings, which the logs of the Jobs list.'), '') AS text
SELECT concat('{"metadata":', JSONExtractRaw(body, 'metadata'), ',"data":', toJSONString(map('pending', text)), '}')
FROM reply
