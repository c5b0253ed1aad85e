package resource

import (
	"slices"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// jobTimeout outlasts a Job's own deadline.
func jobTimeout(wait time.Duration) pulumi.ResourceOption {
	return child.Within(wait + 2*render.JobMargin)
}

// routine marks a child that holds no data and goes with an everyday edit, which protect would forbid.
var routine = pulumi.Protect(false)

// pinImage keeps an upgrade of the cluster from running Jobs again. They take its image when digest next changes.
func pinImage(r *spec.Attached, children *child.Set, digest pulumi.Input) {
	children.Provide(render.PinnedImage, children.Pin("image", digest, children.Text(r.ServerImage(), "cluster")))
}

func ensureNamespace(home *spec.Home, children *child.Set) pulumi.Resource {
	if !home.CreateNamespace {
		return nil
	}
	return children.Ensured("namespace", render.Namespace(home))
}

// checkPod has Kubernetes validate an installation's pod, if one of inputs adds to it.
func checkPod(home *spec.Home, children *child.Set, role string, installation render.Object, claim string, namespace pulumi.Resource, inputs ...rule.Path) pulumi.Resource {
	if !slices.ContainsFunc(inputs, func(input rule.Path) bool {
		return children.Marks.Given.Has(input) || children.Marks.Unknown.Touches(input)
	}) {
		return nil
	}
	return children.Disposable(role, render.PodCheck(home, installation, claim), child.After(namespace))
}

// requireStorageClass fails an update that names a missing class. A claim keeps its class for good,
// so once one is made, correcting the input would not be enough.
func requireStorageClass(children *child.Set, role string, class render.Object, after *child.Object) {
	if class.Name.Value == "" && !children.Marks.Unknown.Touches(class.Name.Reads...) {
		return
	}
	// It waits for a child that is new in the first preview, where the same program may yet create the class.
	children.Require(children.Read(role, class, after).Metadata)
}
