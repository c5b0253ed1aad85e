package resource

import (
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/adopt"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// adoptCluster has the guard compare the inputs with the installation that is there. It reports whether its Keeper comes with it.
func adoptCluster(c *spec.Cluster, children *child.Set) (hasKeeper bool, _ error) {
	if !c.AdoptExisting {
		return false, nil
	}
	found, err := adopt.Cluster(c, func(kind, name string) map[string]any {
		live := children.ReadOnceKnown("existing-"+strings.ToLower(kind)+"-"+render.Sum(name)[:8], render.Existing(c, kind, name), children.Text(""))
		parts, isKnown := children.Require(pulumi.All(live.Metadata, live.Spec, live.Status))
		if !isKnown {
			return nil
		}
		return map[string]any{"metadata": parts.([]any)[0], "spec": parts.([]any)[1], "status": parts.([]any)[2]}
	})
	if err != nil {
		return false, err
	}
	return found.HasKeeper, children.GuardAgainst(found.Facts, c.GuardedForAdoption())
}
