package resource

import (
	"github.com/pulumi/pulumi-go-provider/infer"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/component"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/contract"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/claims"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/keeperpreflight"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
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
	guarded := guard.ForKeeper(k)
	preflights := preflightKeeper(k, guarded, children, ensureNamespace(&k.Installation, children))
	digest := child.Sum(child.Input(children, kube.Digest(keeper.Awaited(k))))
	revision, err := children.Revision("revision", digest, guarded, child.After(preflights...))
	if err != nil {
		return nil, err
	}
	_, status, err := applyKeeper(k, children, revision, nil, children.History(revision), false).serve()
	// Only nodes may be unknown or secret, not the whole connection. A cluster must know at preview that its keeper.external is set.
	connection := keeper.Connection(k)
	nodes := child.Input(children, rule.Derived[any]{Value: connection.Value["nodes"], Reads: connection.Reads})
	return pulumi.Map{"status": status, "connection": pulumi.Map{"nodes": nodes}}, err
}

// preflightKeeper returns the Jobs that must succeed before Keeper is touched.
func preflightKeeper(k *spec.KeeperInstallation, guarded guard.Inputs, children *child.Set, namespace pulumi.Resource) []pulumi.Resource {
	valid := checkPod(&k.Installation, children, "keeper-pod", keeper.Installation(k), spec.KeeperClaimName, namespace, append(k.Reads("pod"), "overrides.keeper")...)
	preflight := runPreflight(children, "keeper-preflight", keeperpreflight.Job(k), lib.ForKeeper(k), k.Wait(), namespace, valid)
	return []pulumi.Resource{preflight, preflightVolumes(claims.OfKeeper(k), guarded, children, preflight)}
}
