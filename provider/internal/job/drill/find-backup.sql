-- Answers none, or the latest backup's name, that of its base, whether that base is there or gone, and whether it has a manifest.
WITH (SELECT groupArray((name, base, hasManifest)) FROM (@backups)) AS complete, arrayReduce('max', complete) AS found
SELECT if(found.1 = '', 'none', concat(found.1, ' ', found.2, if(arrayExists(backup -> backup.1 = found.2, complete), ' there ', ' gone '), toString(found.3)));
SELECT 'end'
