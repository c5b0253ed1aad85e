package resource

import (
	"github.com/pulumi/pulumi-go-provider/infer"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/component"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/contract"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/schema"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
)

// ClickHouseSchema declares the resource of that name. It has no outputs.
type ClickHouseSchema struct{ pulumi.ResourceState }

// Annotate declares descriptions.
func (s *ClickHouseSchema) Annotate(a infer.Annotator) {
	a.Describe(s, "Statements that run once each, in order, on a cluster's first host, from any stack. Deleting it undoes nothing."+
		usage("schema"))
}

// Schema is the ClickHouseSchema component.
func Schema() infer.InferredComponent {
	return component.New[*ClickHouseSchema](component.Definition[spec.Schema]{
		Check: func(s *spec.Schema, resourceName string, check *rule.Check) {
			contract.CheckClusterRef(check, s.Cluster)
			s.Check(resourceName, check)
		},
		Build: buildSchema,
	})
}

func buildSchema(s *spec.Schema, children *child.Set) (pulumi.Map, error) {
	pinImage(&s.Attached, children, child.Input(children, schema.Digest(s)))
	statements, job := schema.Job(s, children.Marks)
	reach := children.Connect(kube.OfTarget(contract.TargetOfRef(s.Cluster)), step.Access{Rights: step.JobRights}, nil)
	children.Provide(kube.MountedFiles, children.Disposable("statements", statements, child.After(reach)).Name())
	runJob(children, "schema", job, s.Wait())
	return pulumi.Map{}, nil
}
