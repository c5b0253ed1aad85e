package server

import (
	"github.com/beevik/etree"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// addDefaults replaces the defaults of ClickHouse and of the operator under which an answer could be wrong, or data could leave.
// These files are merged after the operator's own and before the inputs, so that profiles and serverSettings win.
func addDefaults(config Config, c *spec.Cluster) {
	profile := map[string]string{
		// The operator turns this on. FINAL would then return a row once for each partition that has a version of it.
		"do_not_merge_across_partitions_select_final": "0",
		// A queued insert is acknowledged even if no shard will ever take it.
		"distributed_foreground_insert": "1",
	}
	if c.Replicas >= 3 {
		// An insert is then on a majority before it is acknowledged. With two replicas, every restart would fail inserts.
		profile["insert_quorum"] = "auto"
	}
	if c.WithholdsUnreplicatedEngines() {
		profile["default_table_engine"] = "ReplicatedMergeTree"
	}
	if c.ReplicateSQLUsers {
		// Keeper gives every host the user already, so all but the first would fail to create it.
		profile["ignore_on_cluster_for_replicated_access_entities_queries"] = "1"
	}
	config.Files[spec.UsersFolder+"02-pulumi-defaults.xml"] = XMLFile(func(root *etree.Element) { AddPaths(root, "profiles/default/", profile) })
	// A crash report goes to ClickHouse, Inc., and can quote a query.
	config.Files[spec.ConfigFolder+"02-pulumi-defaults.xml"] = SettingsFile(map[string]string{"send_crash_reports/enabled": "false"})
}
