package resource

import (
	"fmt"

	"github.com/pulumi/pulumi-go-provider/infer"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/component"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/contract"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/keeperpreflight"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/keeperverify"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/keeper"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// ClickHouseKeeper declares the outputs of the resource of that name.
type ClickHouseKeeper struct {
	pulumi.ResourceState
	Status     contract.KeeperStatus `pulumi:"status"`
	Connection spec.ExternalKeeper   `pulumi:"connection"`
}

// Annotate declares descriptions.
func (k *ClickHouseKeeper) Annotate(a infer.Annotator) {
	a.Describe(k, "A Keeper on its own, for several clusters to share. `pulumi up` succeeds only once every member serves."+
		usage("keeper"))
	a.Describe(&k.Status, "The state of the Keeper. It is unknown in the preview of a change.")
	a.Describe(&k.Connection, "Pass this as a cluster's `keeper.external`. Each cluster gets a root of its own.")
}

// Keeper is the ClickHouseKeeper component.
func Keeper() infer.InferredComponent {
	return component.New[*ClickHouseKeeper](component.Definition[spec.KeeperInstallation]{
		Check: func(k *spec.KeeperInstallation, resourceName string, check *rule.Check) {
			k.Check(resourceName, check)
			checkInstallation(check, &k.Installation)
		},
		Build: buildKeeper,
	})
}

func buildKeeper(k *spec.KeeperInstallation, children *child.Set) (pulumi.Map, error) {
	preflight := preflightKeeper(k, children, ensureNamespace(&k.Installation, children))
	digest := child.Sum(child.Input(children, kube.Digest(keeper.Installation(k))))
	revision, err := children.Revision("revision", digest, guard.ForKeeper(k), child.After(preflight))
	if err != nil {
		return nil, err
	}
	_, status, err := runKeeper(k, children, revision, pulumi.Composite())
	// Only nodes may be unknown or secret, not the whole connection. A cluster must know at preview that its keeper.external is set.
	connection := keeper.Connection(k)
	nodes := child.Input(children, rule.Derived[any]{Value: connection.Value["nodes"], Reads: connection.Reads})
	return pulumi.Map{"status": status, "connection": pulumi.Map{"nodes": nodes}}, err
}

// preflightKeeper returns the Job that must succeed before Keeper is touched.
func preflightKeeper(k *spec.KeeperInstallation, children *child.Set, namespace pulumi.Resource) pulumi.Resource {
	valid := checkPod(&k.Installation, children, "keeper-pod", keeper.Installation(k), spec.KeeperClaimName, namespace, append(k.Reads("pod"), "overrides.keeper")...)
	preflight := runJob(children, "keeper-preflight", keeperpreflight.Job(k), k.Wait(), namespace, valid)
	class := kube.StorageClass(k.Storage.StorageClassName, k.Reads("storage.storageClassName")...)
	requireStorageClass(children, "keeper-storage-class", class, preflight)
	return preflight
}

// runOwnKeeper gives a cluster's Keeper a revision of its own, so that an edit of the servers leaves it alone.
func runOwnKeeper(k *spec.KeeperInstallation, children *child.Set, digest pulumi.StringOutput, adopts bool, after ...pulumi.Resource) (pulumi.Resource, error) {
	revision, err := children.Revision("keeper-revision", digest, guard.Inputs{}, child.After(after...))
	if err != nil {
		return nil, err
	}
	serving, _, err := runKeeper(k, children, revision, children.Adopting(adopts, keeper.Installation(k)))
	return serving, err
}

// runKeeper applies a revision, and returns once Keeper serves it. Keeper's clients must depend on the returned resource.
func runKeeper(k *spec.KeeperInstallation, children *child.Set, revision *child.Revision, adopting pulumi.ResourceOption) (pulumi.Resource, pulumi.Output, error) {
	children.Provide(kube.KeeperTaskID, revision.TaskID)
	installation := keeper.Installation(k)
	applied := children.Object("keeper", installation, child.After(revision), child.Timeout(k.Wait()), adopting)
	if k.IsPaused() {
		return applied, nil, nil
	}
	children.Provide(kube.KeeperApplied, applied.Applied("taskID"))
	failure := pulumi.All(applied.Status, revision.TaskID).ApplyT(func(values []any) string {
		return contract.AbortReason(values[0].(map[string]any), values[1].(string))
	}).(pulumi.StringOutput)
	// An installation that is rendered to a file has no status. An unknown failure would make every preview replace the Job.
	if _, isKnown := children.Await(failure); !isKnown {
		failure = pulumi.String("").ToStringOutput()
	}
	children.Provide(kube.KeeperFailure, failure)
	verified := runJob(children, "keeper-verify", keeperverify.Job(k), k.Wait())

	live := children.Read("keeper-status", installation, verified)
	claim := children.Read("keeper-volume", keeper.Claim(k), verified)
	status := pulumi.Unsecret(pulumi.All(live.Status, revision.TaskID, claim.Spec, claim.Status)).
		ApplyT(func(all any) (contract.KeeperStatus, error) {
			values := all.([]any)
			status := contract.ReportedKeeperStatus(values[0].(map[string]any), values[1].(string))
			switch {
			case children.Preview():
				return status, nil
			case status.Phase == contract.Failed:
				return status, fmt.Errorf("the operator has given up on this Keeper, and will try again by itself: %s. "+
					"See the events of the ClickHouseKeeperInstallation, then run pulumi up", contract.AbortReason(values[0].(map[string]any), values[1].(string)))
			}
			return status, keeper.CheckClaim(k, children.Marks, map[string]any{"spec": values[2], "status": values[3]})
		})
	children.Await(status)
	return verified, status, children.Err()
}
