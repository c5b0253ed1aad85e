@absent-tables
SELECT if(empty(absent), 'ok', replaceAll(arraySort(absent)[1], '\n', ' '))
