package resource

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/relocate"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
)

// nextSpec is the installation as the plugin would read it back.
func nextSpec(c *spec.Cluster) *catalog.Installation {
	return spec.As[*catalog.Installation](server.Installation(c, guard.History{}).Content.Value)
}

// volumesTask returns the task that moves volumes. It reads the inputs of the installation, and the input databases.
func volumesTask(c *spec.Cluster, next *catalog.Installation) step.MoveVolumes {
	wanted := relocate.Volumes{Layout: serversLayout(c), Size: string(c.Storage.Size), Class: c.Storage.StorageClassName, Retains: *c.DeletionPolicy != spec.Delete}
	for replica := range c.Replicas {
		wanted.Zones = append(wanted.Zones, spec.ZoneOf(replica, c.Zones))
		wanted.Affinities = append(wanted.Affinities, cmp.Or(next.Spec.Template(replica).Spec.Affinity, &corev1.Affinity{}).NodeAffinity)
	}
	return step.MoveVolumes{Volumes: wanted, Tables: tablesOf(c), RerunOn: []string{kube.TaskID}}
}

// keeperMoveTask returns the task that moves to another Keeper, or nil for a cluster with no Keeper. It reads
// the same inputs as volumesTask.
func keeperMoveTask(c *spec.Cluster, next *catalog.Installation) *step.MoveKeeper {
	if !c.HasKeeper() {
		return nil
	}
	isPermitted := slices.ContainsFunc(c.AllowChanges, func(token string) bool {
		fact, _, _ := strings.Cut(token, ":")
		return slices.Contains([]string{"keeper", "keeper.replicas", "keeper.clusterName", "keeper.external.root"}, fact)
	})
	return &step.MoveKeeper{
		Wanted: relocate.Keeper{Place: relocate.Running(next), Cluster: c.Name, Namespace: c.Namespace, IsPermitted: isPermitted}, Login: keeperLoginTask(c), Tables: tablesOf(c),
	}
}

// move registers the Steps that move volumes and Keeper, and returns the last. A new cluster gets these Steps too, although it has nothing
// to move, so that its first edit does not add children.
func move(c *spec.Cluster, children *child.Set, after ...pulumi.Resource) *child.Step {
	next, reads := nextSpec(c), slices.Concat(server.InstallationInputs(c), spec.ConfiguredInputs, []rule.Path{"databases", "adoptExisting"})
	// The hosts move one at a time, so each gets a full timeout.
	limit := child.Timeout(c.Wait() * time.Duration(c.Hosts()))
	last := children.Step("volumes", rule.Derive[step.Task](volumesTask(c, next), reads...), child.After(after...), limit)
	if task := keeperMoveTask(c, next); task != nil {
		last = children.Step("keeper-move", rule.Derive[step.Task](*task, reads...), child.After(last), child.Timeout(c.Wait()))
	}
	return last
}
