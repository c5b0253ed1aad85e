package resource

import (
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard/adopt"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/altinity"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// adoptCluster has the guard compare the inputs with the existing installation. It reports whether that installation's Keeper is adopted too.
func adoptCluster(c *spec.Cluster, children *child.Set) (hasKeeper bool, _ error) {
	if !c.AdoptExisting {
		return false, nil
	}
	found, err := adopt.Cluster(c, func(kind, name string) map[string]any {
		live := children.ReadOnceKnown("existing-"+strings.ToLower(kind)+"-"+kube.Sum(name)[:8], altinity.Existing(c, kind, name), children.Text(""))
		parts, isKnown := children.Await(pulumi.All(live.Metadata, live.Spec, live.Status))
		if !isKnown {
			return nil
		}
		return map[string]any{"metadata": parts.([]any)[0], "spec": parts.([]any)[1], "status": parts.([]any)[2]}
	})
	if err != nil {
		return false, err
	}
	if refusals := guard.ReviewExisting(found.Facts, guard.ForAdoption(c), children.Marks); children.Err() == nil && len(refusals) > 0 {
		return false, refusals
	}
	return found.HasKeeper, children.Err()
}
