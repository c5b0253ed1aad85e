-- The last line keeps the answer from being empty.
CREATE DATABASE IF NOT EXISTS pulumi_schema ENGINE = Atomic;
SELECT arrayJoin(arrayPushBack(groupArray(name), 'end')) FROM system.tables WHERE database = 'pulumi_schema'
