-- Answers none, or the backup's name, that of its base, and whether that base is there or gone.
WITH (SELECT groupArray((name, base)) FROM (@backups)) AS complete,
  arrayReduce('max', arrayFilter(backup -> {backup:String} = 'latest' OR {backup:String} = backup.1, complete)) AS found
SELECT if(found.1 = '', 'none', concat(found.1, ' ', found.2, if(arrayExists(backup -> backup.1 = found.2, complete), ' there', ' gone')))
