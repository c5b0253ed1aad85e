package resource

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
)

// tablesOf returns what the tasks that change tables need. It reads the inputs of the installation, and the input databases.
func tablesOf(c *spec.Cluster) step.Tables {
	tables := step.Tables{IsSecure: c.RequiresTLS(), HasKeeper: c.HasKeeper(), Converts: c.ReplicateTables, AllowChanges: c.AllowChanges, Databases: map[string]string{}}
	for _, d := range c.Databases {
		if *d.Engine == spec.ReplicatedEngine {
			tables.Databases[d.Name] = names.Of(c).DatabasesPath() + d.Name
		}
	}
	return tables
}

// retireReplicas returns the Step that must succeed before the installation has fewer replicas, or nil.
func retireReplicas(c *spec.Cluster, children *child.Set, history guard.History, after pulumi.Resource) *child.Step {
	if history.MostReplicas <= c.Replicas {
		return nil
	}
	task := step.Retire{Layout: serversLayout(c), AllowChanges: c.AllowChanges, RerunOn: []string{kube.TaskID}}
	return children.Step("retire", rule.Derive[step.Task](task, append([]rule.Path{"allowChanges"}, layoutInputs...)...), child.After(after), child.Timeout(c.Wait()))
}

// mendTables returns the Step after which every host has all its tables and rows, or nil for a paused cluster.
func mendTables(c *spec.Cluster, children *child.Set, isFirst bool, after ...pulumi.Resource) *child.Step {
	if c.Paused {
		return nil
	}
	wanted := wantedServers(c)
	task := step.Mend{Wanted: wanted.Value, Tables: tablesOf(c), BackupURL: c.PlaceURL("backup"), SQLUsers: sqlUsers(c), RerunOn: []string{kube.Applied}}
	task.IsFirst = isFirst
	return children.Step("mend", rule.Derive[step.Task](task, slices.Concat(wanted.Reads, []rule.Path{"databases"})...), child.After(after...), child.Timeout(c.Wait()))
}

// moveUsers returns the Step that moves the users, roles and policies made by SQL to Keeper.
func moveUsers(c *spec.Cluster, children *child.Set, after ...pulumi.Resource) *child.Step {
	task := step.MoveUsers{Layout: serversLayout(c), IsSecure: c.RequiresTLS(), IsOn: c.ReplicateSQLUsers, RerunOn: []string{kube.TaskID}}
	return children.Step("access", rule.Derive[step.Task](task, append([]rule.Path{"tls", "replicateSqlUsers"}, layoutInputs...)...), child.After(after...), child.Timeout(c.Wait()))
}
