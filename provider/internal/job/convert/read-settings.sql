-- Prints a SET with the settings that this version has. A definition that the server took once must be taken again, and unchanged.
WITH map(
  'data_type_default_nullable', '0', 'flatten_nested', '0', 'max_query_size', '16777216', 'max_execution_time', '0', 'alter_sync', '1',
  'max_table_size_to_drop', '0', 'max_partition_size_to_drop', '0', 'check_table_dependencies', '0', 'check_referential_table_dependencies', '0',
  'database_replicated_allow_explicit_uuid', '1', 'database_replicated_allow_replicated_engine_arguments', '1',
  'distributed_ddl_output_mode', '\'none_only_active\'', 'distributed_ddl_task_timeout', '180') AS wanted
SELECT concat('SET ', arrayStringConcat(groupArray(concat(name, ' = ', if(mapContains(wanted, name), wanted[name], '1'))), ', '), ';')
FROM system.settings
WHERE mapContains(wanted, name) OR type = 'Bool' AND NOT is_obsolete AND NOT readonly
  AND match(name, '^allow_(suspicious|deprecated)_|^(allow_experimental|enable)_.*(_type|_index|codecs?|statistics)$|^allow_materialized_view_with_bad_select$')
