-- The databases whose tables the backup holds. Listing the tables of an engine such as PostgreSQL would connect there.
-- Without the record of each ClickHouseSchema, its statements would run again after a restore.
SELECT name FROM system.databases WHERE engine IN ('Atomic', 'Ordinary', 'Replicated', 'Memory', 'Lazy') AND @is-wanted
