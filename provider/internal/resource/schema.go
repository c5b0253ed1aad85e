package resource

import (
	"github.com/pulumi/pulumi-go-provider/infer"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/component"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// ClickHouseSchema declares the resource of that name. It has no outputs.
type ClickHouseSchema struct{ pulumi.ResourceState }

// Annotate declares descriptions.
func (s *ClickHouseSchema) Annotate(a infer.Annotator) {
	a.Describe(s, "Statements that run once each, in order, on a cluster's first host, from any stack. Deleting it undoes nothing.")
}

// Schema is the ClickHouseSchema component.
func Schema() infer.InferredComponent {
	return component.New[*ClickHouseSchema](component.Definition[spec.Schema]{Check: (*spec.Schema).Check, Build: buildSchema})
}

func buildSchema(s *spec.Schema, children *child.Set) (pulumi.Map, error) {
	pinImage(&s.Attached, children, child.Marked(children, render.SchemaDigest(s)))
	statements, run := render.Schema(s, children.Marks)
	children.Provide(render.MountedFiles, children.Disposable("statements", statements).Name())
	children.Disposable("schema", run, jobTimeout(s.Wait()))
	return pulumi.Map{}, nil
}
