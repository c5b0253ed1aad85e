INSERT INTO FUNCTION s3(concat({url:String}, '/', {name:String}, '/.shards'), 'TSV', 'shards UInt32') SELECT {shards:UInt32};
INSERT INTO FUNCTION s3(concat({url:String}, '/', {name:String}, '/.wants-manifest'), 'TSV', 'format UInt8') SELECT 3;
-- BACKUP fails on most databases whose tables are on another server, so their definitions are kept here.
INSERT INTO FUNCTION s3(concat({url:String}, '/', {name:String}, '/.databases'), 'JSONEachRow', 'name String, engine String')
SELECT name, any(engine_full) FROM ALL_HOSTS.databases WHERE engine NOT IN ('Atomic', 'Ordinary', 'Replicated', 'Memory', 'Lazy') AND @is-wanted GROUP BY name;
SELECT 'ok'
