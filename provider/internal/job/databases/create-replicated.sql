CREATE DATABASE IF NOT EXISTS {name:Identifier} ENGINE = Replicated({path:String}, '{shard}', '{replica}') SETTINGS collection_name = 'COLLECTION';
SELECT 'ok'
