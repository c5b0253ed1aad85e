-- A temporary table goes with its session, and is in no backup. The setting of a table cannot be a query parameter, so the script fills in the disk.
CREATE TEMPORARY TABLE pulumi_check (n UInt8) ENGINE = MergeTree ORDER BY n SETTINGS disk = 'DISK';
INSERT INTO pulumi_check SELECT 1;
SELECT if(sum(n) = 1, 'ok', 'does not read back what it wrote') FROM pulumi_check;
DROP TEMPORARY TABLE pulumi_check
