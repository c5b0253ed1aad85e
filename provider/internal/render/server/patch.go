package server

import (
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/altinity"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// installationPatch names a ClickHouseInstallation. It has no labels, because the operator would copy them to the pods and restart them.
func installationPatch(owner kube.Owner) kube.Object {
	o := owner.Object(altinity.ServerAPIVersion, altinity.ServerKind, owner.Name)
	o.Labels = rule.Derived[map[string]string]{}
	return o
}

// RepairKey is the key in the installation's templating.chiSelector that ForceReconcile sets.
const RepairKey = spec.LabelPrefix + "repair"

// ForceReconcile is a patch that makes the operator reconcile, by changing a field that has no effect outside a template.
//
// It is needed when an update undoes a hand edit that the operator is still applying. The operator then sees the spec that it last
// completed, takes that for no change, and stops halfway.
func ForceReconcile(c *spec.Cluster) kube.Object {
	o := installationPatch(kube.Of(&c.Installation))
	o.Content = rule.Derive(kube.Tree{"spec": kube.Tree{"templating": kube.Tree{"chiSelector": kube.Tree{RepairKey: kube.Applied}}}})
	return o
}
