// Package resource holds the public resources. Each registers its children in order, and holds no rules.
package resource

import (
	"fmt"

	"github.com/pulumi/pulumi-go-provider/infer"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/component"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/contract"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/monitoring"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/operator"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// ClickHouseOperator declares the outputs of the resource of that name.
type ClickHouseOperator struct {
	pulumi.ResourceState
	Status contract.OperatorStatus `pulumi:"status"`
	Ref    string                  `pulumi:"ref"`
}

// Annotate declares descriptions.
func (o *ClickHouseOperator) Annotate(a infer.Annotator) {
	a.Describe(o, "The Altinity operator, installed from its Helm chart. One serves a whole Kubernetes cluster."+
		usage("operator"))
	a.Describe(&o.Status, "The state of the Helm release.")
	a.Describe(&o.Ref, "Pass this as a cluster's `operator`. It holds no secret, and can cross stacks.")
}

// Operator is the ClickHouseOperator component.
func Operator() infer.InferredComponent {
	return component.New[*ClickHouseOperator](component.Definition[spec.Operator]{
		Check: func(o *spec.Operator, resourceName string, check *rule.Check) {
			o.CheckAndFill(resourceName, check)
			guard.CheckTokens(check, o.AllowChanges)
		},
		Build: buildOperator,
	})
}

func buildOperator(o *spec.Operator, children *child.Set) (pulumi.Map, error) {
	revision, err := children.Revision("revision", child.Sum(child.Input(children, operator.Identity(o))), guard.ForOperator(o))
	if err != nil {
		return nil, err
	}
	password := children.Password("password", rule.Derived[string]{})
	children.Provide(kube.OperatorPassword, password)
	children.Provide(kube.OperatorHash, child.Hash(password))
	inputs := operator.Release(o)
	// Delete before replacing, because the old release's cluster-wide objects would conflict with those of the new one.
	release := children.Release("release", inputs,
		child.After(revision), child.Timeout(o.Wait()+lib.Margin), pulumi.DeleteBeforeReplace(true),
		children.Adopting(o.AdoptExisting, operator.ReleaseName(o)))
	if held, isKnown := children.Await(release.ResourceNames); isKnown {
		names, _ := held.(map[string]any)
		for _, warning := range monitoring.MissingCRDs(names) {
			children.Warn(warning)
		}
	}

	status := pulumi.All(release.Status, child.Input(children, inputs["version"])).ApplyT(func(values []any) (contract.OperatorStatus, error) {
		status := contract.ReportedOperatorStatus(values[0].(map[string]any))
		// Helm installs a local chart whatever version is asked for.
		if status.Ready && status.Version != o.Version {
			return status, fmt.Errorf("version: the chart at chart.path is %s. Set version to that, or use another chart", status.Version)
		}
		return status, nil
	})
	return pulumi.Map{"status": status, "ref": child.Input(children, contract.OperatorRef(o))}, nil
}
