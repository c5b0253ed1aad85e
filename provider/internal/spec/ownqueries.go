package spec

import (
	"maps"
	"strings"
)

// A user's profile named default applies to everyone, and so to the queries of this package. The settings in this file undo it.
// Every accepted version must know each name, as a server refuses a setting that it does not know.

// ownQueryMemory limits one query of ours, in bytes. They read catalogs and not rows, so one that needs more has gone wrong,
// and should fail before it takes the server down.
const ownQueryMemory = "1073741824"

// usersLimits could fail a statement, or cut its answer short. Zero turns each off.
// Limits on bandwidth and threads are not here: they only slow a statement down, which may be what they are for.
var usersLimits = strings.Fields(`
	readonly limit offset
	max_execution_time max_execution_time_leaf max_estimated_execution_time min_execution_speed min_execution_speed_bytes
	max_memory_usage max_memory_usage_for_user max_temporary_data_on_disk_size_for_query max_temporary_data_on_disk_size_for_user
	max_rows_to_read max_rows_to_read_leaf max_bytes_to_read max_bytes_to_read_leaf max_columns_to_read max_result_rows max_result_bytes
	max_rows_to_group_by max_rows_to_sort max_bytes_to_sort max_rows_in_distinct max_bytes_in_distinct
	max_rows_in_set max_bytes_in_set max_rows_in_join max_bytes_in_join max_rows_to_transfer max_bytes_to_transfer
	max_temporary_columns max_temporary_non_const_columns max_partitions_to_read max_partitions_per_insert_block
	max_concurrent_queries_for_user max_concurrent_queries_for_all_users
	force_index_by_date force_primary_key force_optimize_projection force_optimize_skip_unused_shards`)

// JobsProfileSettings is the part of OwnQuerySettings that the profile of JobsUser holds. None of it changes what a statement writes.
//
// The rest is sent with each query, because that user also runs SQL that is not ours: BACKUP and RESTORE, definitions that are
// created again, a ClickHouseSchema's statements, and any view that such a statement made with itself as DEFINER.
// Those must mean what they do for other users, and may need much memory.
func JobsProfileSettings() map[string]string {
	settings := map[string]string{
		"allow_ddl": "1", "dialect": "clickhouse", "extremes": "0", "implicit_transaction": "0", "use_query_cache": "0",
		// These two are on by default in some versions, so a query could not turn them off reliably. OwnQuerySettings says why.
		"async_insert": "0", "http_write_exception_in_output_format": "0",
	}
	for _, limit := range usersLimits {
		settings[limit] = "0"
	}
	return settings
}

// OwnQuerySettings returns the settings under which a query of this package means the same whatever the user's profiles say.
//
// A server first drops each setting of a request that already has that value, and only then undoes compatibility. So a setting that is
// sent beside these is lost if its value is the default of an older version. Put such a one in the statement's SETTINGS, or in a SET.
func OwnQuerySettings() map[string]string {
	settings := JobsProfileSettings()
	maps.Copy(settings, map[string]string{
		"max_memory_usage": ownQueryMemory,
		"max_query_size":   "16777216",

		// How a query is read. An empty compatibility means the defaults of the server's own version.
		"compatibility":                "",
		"allow_experimental_analyzer":  "1",
		"enable_global_with_statement": "1",
		"enable_positional_arguments":  "1",
		"prefer_column_name_to_alias":  "0",

		// What its joins, aggregates and functions return.
		"aggregate_functions_null_for_empty":        "0",
		"any_join_distinct_right_table_keys":        "0",
		"cast_keep_nullable":                        "0",
		"count_distinct_implementation":             "uniqExact",
		"empty_result_for_aggregation_by_empty_set": "0",
		"final":                             "0",
		"group_by_use_nulls":                "0",
		"join_algorithm":                    "hash",
		"join_default_strictness":           "ALL",
		"join_use_nulls":                    "0",
		"short_circuit_function_evaluation": "enable",
		"splitby_max_substrings_includes_remaining_string": "0",
		"transform_null_in": "0",

		// Which hosts answer. A query about one host must be answered by that host, and one about all hosts by all.
		"allow_experimental_parallel_reading_from_replicas": "0",
		"select_sequential_consistency":                     "0",
		"skip_unavailable_shards":                           "0",

		// A file is written under the name that it was given, and a search for files may find none.
		"engine_file_allow_create_multiple_files": "0",
		"s3_create_new_file_on_insert":            "0",
		"s3_throw_on_zero_files_match":            "0",

		// How the answer is spelled.
		"bool_false_representation":                        "false",
		"bool_true_representation":                         "true",
		"date_time_output_format":                          "simple",
		"format_display_secrets_in_show_and_select":        "0",
		"output_format_json_array_of_rows":                 "0",
		"output_format_json_named_tuples_as_objects":       "1",
		"output_format_json_quote_64bit_floats":            "0",
		"output_format_json_quote_64bit_integers":          "0",
		"output_format_json_quote_decimals":                "0",
		"output_format_tsv_crlf_end_of_line":               "0",
		"show_table_uuid_in_table_create_query_if_not_nil": "0",
	})
	return settings
}

// StatementValues are the values, as SQL, under which a ClickHouseSchema can tell when a statement's effect is on every host.
// They take the place of any that the statement itself gives.
var StatementValues = map[string]string{
	"distributed_foreground_insert": "1", "insert_distributed_sync": "1", "wait_for_async_insert": "1",
	// The resource's timeout ends the wait. The server's own would turn a slow statement into one whose outcome is unknown.
	"distributed_ddl_task_timeout": "2000000", "distributed_ddl_output_mode": "'throw'",
	// The plugin waits for mutations and other replicas itself. If the server's own wait fails under ON CLUSTER, it runs the statement up to three more times.
	"mutations_sync": "0", "lightweight_deletes_sync": "0", "alter_sync": "1", "replication_alter_partitions_sync": "1",
}

// StatementSettings are those of StatementValues that are sent with each statement to a server of some version.
func StatementSettings(version Version) map[string]string {
	settings := map[string]string{}
	for name, value := range StatementValues {
		settings[name] = strings.Trim(value, "'")
	}
	// These are older names of two others.
	delete(settings, "replication_alter_partitions_sync")
	delete(settings, "insert_distributed_sync")
	if !version.AtLeast(24, 4, 0) {
		delete(settings, "lightweight_deletes_sync")
	}
	return settings
}
