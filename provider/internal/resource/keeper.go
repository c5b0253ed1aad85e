package resource

import (
	"github.com/pulumi/pulumi-go-provider/infer"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/component"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/contract"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/keeperpreflight"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/keeper"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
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
			k.CheckAndFill(resourceName, check)
			checkInstallation(check, &k.Installation)
		},
		Build: buildKeeper,
	})
}

func buildKeeper(k *spec.KeeperInstallation, children *child.Set) (pulumi.Map, error) {
	guarded, wanted := guard.ForKeeper(k), wantedMembers(k)
	reach := children.Connect(kube.Of(&k.Installation), step.InstallationAccess(wanted.Value.Layout, step.NoKeeper), ensureNamespace(&k.Installation, children))
	preflight := preflightKeeper(k, children, reach)
	forecast, verdict, err := review(children, guarded, []pulumi.Resource{preflight}, wanted.Reads, func() step.Review { return step.Review{Keeper: keeperEdit(k)} })
	if err != nil {
		return nil, err
	}
	revision, err := children.Revision("revision", child.Sum(child.Input(children, kube.Digest(keeper.Installation(k))), children.Latest("repair", verdict.RepairsKeeper)), guarded, child.After(preflight))
	if err != nil {
		return nil, err
	}
	foretell(children, revision, forecast)
	_, serving := applyKeeper(k, children, revision, nil, false, restrictKeeper(k, nil, children, revision))
	h := survey(children, step.Survey{Wanted: wanted.Value}, wanted.Reads, revision, step.Health{}, serving)
	status := knownIf(children, h.isKnown).ApplyT(func(string) contract.KeeperStatus {
		return contract.KeeperStatus{Ready: h.Phase == contract.Ready, Phase: h.Phase}
	})
	// Only nodes may be unknown or secret, not the whole connection. A cluster must know at preview that its keeper.external is set.
	connection := keeper.Connection(k)
	nodes := child.Input(children, rule.Derived[any]{Value: connection.Value["nodes"], Reads: connection.Reads})
	return pulumi.Map{"status": status, "connection": pulumi.Map{"nodes": nodes}}, nil
}

// preflightKeeper returns the Step that must succeed before Keeper is touched.
func preflightKeeper(k *spec.KeeperInstallation, children *child.Set, after pulumi.Resource) *child.Step {
	valid := checkPod(&k.Installation, children, "keeper-pod", keeper.Installation(k), spec.KeeperClaimName, after, append(k.Reads("pod"), "overrides.keeper")...)
	return runJob(children, "keeper-preflight", keeperpreflight.Job(k), k.Wait(), after, valid).Step
}
