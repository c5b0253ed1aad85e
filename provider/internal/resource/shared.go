package resource

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/contract"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/altinity"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// unprotected is for a child that holds no data, and that an everyday edit replaces or deletes. Inheriting protect would forbid that edit.
var unprotected = pulumi.Protect(false)

// pinImage keeps the resource's Jobs on their current image until digest changes. Otherwise each upgrade of
// the cluster would run them again.
func pinImage(r *spec.Attached, children *child.Set, digest pulumi.Input) {
	children.Provide(kube.PinnedImage, children.Pin("image", digest, children.Text(contract.TargetOfRef(r.Cluster).Image, "cluster")))
}

func ensureNamespace(owner *spec.Installation, children *child.Set) pulumi.Resource {
	if !owner.CreateNamespace {
		return nil
	}
	return children.CreateIfMissing("namespace", kube.Namespace(owner))
}

// checkPod has Kubernetes validate an installation's pod, if one of inputs adds to it.
func checkPod(owner *spec.Installation, children *child.Set, role string, installation kube.Object, claim string, after pulumi.Resource, inputs ...rule.Path) pulumi.Resource {
	if !slices.ContainsFunc(inputs, func(input rule.Path) bool {
		return children.Marks.Given.Has(input) || children.Marks.Unknown.Touches(input)
	}) {
		return nil
	}
	return children.Disposable(role, altinity.PodCheck(owner, installation, claim), child.After(after))
}

// checkInstallation checks allowChanges and operator for a cluster or a Keeper. Their rules are in guard and contract, which spec cannot import.
func checkInstallation(check *rule.Check, i *spec.Installation) {
	guard.CheckTokens(check, i.AllowChanges)
	contract.CheckOperatorRef(check, i)
}
