package server

import (
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// usersLimits are the settings by which the profile default could fail a Job's statement, or cut its answer short. Zero turns each off.
// Every accepted version must know them all, as a server does not start with a setting that it does not know.
// Limits on bandwidth and threads are not here: they only slow a Job down, which may be what they are for.
var usersLimits = strings.Fields(`
	readonly limit offset
	max_execution_time max_execution_time_leaf max_estimated_execution_time min_execution_speed min_execution_speed_bytes
	max_memory_usage max_memory_usage_for_user max_temporary_data_on_disk_size_for_query max_temporary_data_on_disk_size_for_user
	max_rows_to_read max_rows_to_read_leaf max_bytes_to_read max_bytes_to_read_leaf max_columns_to_read max_result_rows max_result_bytes
	max_rows_to_group_by max_rows_to_sort max_bytes_to_sort max_rows_in_distinct max_bytes_in_distinct
	max_rows_in_set max_bytes_in_set max_rows_in_join max_bytes_in_join max_rows_to_transfer max_bytes_to_transfer
	max_temporary_columns max_temporary_non_const_columns max_partitions_to_read max_partitions_per_insert_block
	max_concurrent_queries_for_user max_concurrent_queries_for_all_users max_sessions_for_user
	force_index_by_date force_primary_key force_optimize_projection force_optimize_skip_unused_shards`)

// addJobsUser declares the user that Jobs log in as. The profile default applies to everyone, and the quota default to all who have
// no other, so it gets a profile that lifts their limits and a quota that has none.
func (all access) addJobsUser(c *spec.Cluster, hash, digest string) {
	addSection(all.users, spec.JobsUser, spec.Settings{"password_sha256_hex": hash, "profile": spec.JobsUser, "quota": spec.JobsUser})
	all.users[spec.JobsUser+"/networks/ip"] = kube.List{"::/0"}
	addRights(all.users, spec.JobsUser)

	profile := spec.Settings{"log_comment": digest, "allow_ddl": "1"}
	for _, limit := range usersLimits {
		profile[limit] = "0"
	}
	addSection(all.profiles, spec.JobsUser, profile)
	addSection(all.profiles, spec.JobsUser, useServerCredentials(c))
	addSection(all.quotas, spec.JobsUser, spec.Settings{"interval/duration": "3600"})
}
