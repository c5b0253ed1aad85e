-- The comment is in hex. It has a line for the backup's name, one for its URL, and one for each thing that it lacks.
CREATE DATABASE IF NOT EXISTS pulumi_internal ENGINE = Atomic;
CREATE OR REPLACE VIEW pulumi_internal.last_backup AS (SELECT 1) COMMENT 'RECORD';
SELECT 'ok'
