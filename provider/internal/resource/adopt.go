package resource

import (
	"cmp"
	"context"
	"fmt"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard/adopt"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/altinity"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
)

// adoptCluster has the guard compare the inputs with the existing installation. It reports whether that installation's Keeper is adopted too.
func adoptCluster(c *spec.Cluster, children *child.Set) (hasKeeper bool, _ error) {
	if !c.AdoptExisting {
		return false, nil
	}
	var found adopt.Found
	_, err := children.Look(lookLimit, []rule.Path{"name"}, func(ctx context.Context, r *step.Run) (err error) {
		kinds := map[string]live.Kind{
			altinity.ServerKind: live.Installations, altinity.KeeperKind: live.Keepers, "StatefulSet": live.StatefulSets, "PersistentVolumeClaim": live.Claims,
		}
		var unread error
		found, err = adopt.Cluster(c, func(kind, name string) map[string]any {
			object, err := live.Find[map[string]any](ctx, r.Kube, kinds[kind], name)
			if object != nil {
				return *object
			}
			unread = cmp.Or(unread, err, fmt.Errorf("adoptExisting: there is no %s %s in namespace %s. Correct name and namespace, or leave adoptExisting out", kind, name, c.Namespace))
			return nil
		})
		return cmp.Or(unread, err)
	})
	if err != nil {
		return false, err
	}
	if refusals := guard.ReviewExisting(found.Facts, guard.ForAdoption(c), children.Marks); children.Err() == nil && len(refusals) > 0 {
		return false, refusals
	}
	return found.HasKeeper, children.Err()
}
