-- This ends the table's definition. The table merges and removes nothing, and loads however many of its parts are broken.
ENGINE = MergeTree ORDER BY tuple() SETTINGS storage_policy = 'backups', max_bytes_to_merge_at_max_space_in_pool = 0, remove_empty_parts = 0,
  max_suspicious_broken_parts = 1000000, max_suspicious_broken_parts_bytes = 1000000000000000000;
CHECK TABLE drill.parts SETTINGS check_query_single_value_result = 0;
SELECT 'end'
