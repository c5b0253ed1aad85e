-- This returns no row. Reading the table is what makes the server parse these settings.
SELECT name FROM system.replicated_merge_tree_settings WHERE value = name
