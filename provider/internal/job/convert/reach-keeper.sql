DROP DATABASE IF EXISTS pulumi_convert SYNC;
-- Only this shows that the server can do it. The first line also clears up after a run that was killed.
CREATE DATABASE pulumi_convert ENGINE = Atomic;
CREATE TABLE pulumi_convert.probe (n UInt8) ENGINE = ReplicatedMergeTree('/clickhouse/tables/pulumi-SEED', '{replica}') ORDER BY n;
DROP DATABASE pulumi_convert SYNC;
SELECT 'ok'
