package resource

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-go-provider/infer"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/component"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/contract"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/schema"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
)

// ClickHouseSchema declares the outputs of the resource of that name.
type ClickHouseSchema struct {
	pulumi.ResourceState
	Applied []string `pulumi:"applied"`
}

// Annotate declares descriptions.
func (s *ClickHouseSchema) Annotate(a infer.Annotator) {
	a.Describe(s, "A folder of migrations, or a list of statements. Each runs once, in order, on a cluster's first host. It can be in any stack. Deleting it leaves the tables in place."+
		usage("schema"))
	a.Describe(&s.Applied, "The names of the files of `directory` that have run, in order. It is empty with `statements`.")
}

// Schema is the ClickHouseSchema component.
func Schema() infer.InferredComponent {
	return component.New[*ClickHouseSchema](component.Definition[spec.Schema]{
		Check: func(s *spec.Schema, _ string, check *rule.Check) {
			contract.CheckClusterRef(check, s.Cluster)
			s.CheckAndFill(check)
		},
		Build: buildSchema,
	})
}

var schemaInputs = []rule.Path{"cluster", "database", "directory", "statements"}

func buildSchema(s *spec.Schema, children *child.Set) (pulumi.Map, error) {
	target, layout, reach := reachTables(s.Cluster, children)
	// The owner keeps its first value, so that a renamed resource still recognises the files that it has run.
	owner := children.First("owner", pulumi.String(kube.Sum(children.Address())[:16]), children.Succeeding("image"))
	source, err := json.Marshal(schema.Source{Files: s.Files(), Statements: s.Statements})
	if err != nil {
		return nil, err
	}
	children.Provide(kube.ResourceID, owner)
	children.Provide(kube.SchemaSource, pulumi.ToSecret(pulumi.String(source)).(pulumi.StringOutput))
	task := step.Schema{
		Layout: layout, ID: target.ID, User: cmp.Or(target.SchemaUser, spec.JobsUser),
		Database: s.Database, Owner: kube.ResourceID, Source: kube.SchemaSource,
	}
	_, hasRun := children.HasRun(children.Step("schema", rule.Derive[step.Task](task, schemaInputs...), child.After(reach), child.Timeout(s.Wait())))
	if children.Preview() && !hasRun && !children.Renders() {
		stored, _ := children.Await(owner)
		task.Owner, _ = stored.(string)
		task.Source = string(source)
		if err := previewSchema(task, target.Version(), children); err != nil {
			return nil, err
		}
	}
	return pulumi.Map{"applied": pulumi.All(knownIf(children, hasRun), children.Text("", "directory")).ApplyT(func([]any) []string {
		names := []string{}
		for _, file := range s.Files() {
			names = append(names, file.Name)
		}
		return names
	})}, nil
}

// previewSchema lists what will run, and fails with what the update would stop at. version is the one that the servers will have by then.
func previewSchema(task step.Schema, version spec.Version, children *child.Set) error {
	if children.Marks.Unknown.Touches("directory", "statements") {
		children.Inform("This preview does not say which statements will run, as some are not known yet.")
		return nil
	}
	var forecast step.SchemaForecast
	hasLooked, err := children.Look(lookLimit, schemaInputs, func(ctx context.Context, r *step.Run) (err error) {
		forecast, err = task.Foresee(ctx, r)
		return err
	})
	heading := "These statements will run:"
	if !hasLooked || err != nil {
		heading = "This preview cannot tell which statements have run. Of these, those that have not will run:"
		if err != nil {
			heading = err.Error() + "\n" + heading
		}
		if forecast, err = task.Guess(); err != nil {
			return err
		}
	}
	if forecast.Refusal != nil {
		return forecast.Refusal
	}
	if problems := strings.Join(forecast.SyntaxErrors, "\n"); problems != "" && spec.Version(forecast.Version).Series() == version.Series() {
		return errors.New(problems + "\nCorrect that, and run pulumi up")
	} else if problems != "" {
		children.Warn("The servers still have version " + forecast.Version + ", which cannot parse these:\n" + problems)
	}
	lines := schema.Listing(forecast.Pending, func(item schema.Item) bool {
		return children.Marks.Secret.Touches("directory", rule.Path("statements").Index(item.Entry))
	})
	if lines == nil {
		children.Inform("Every statement has run already.")
	} else if listing := heading + "\n" + strings.Join(lines, "\n"); hasLooked && slices.ContainsFunc(lines, func(line string) bool { return line[0] == '!' }) {
		children.Warn(listing)
	} else {
		children.Inform(listing)
	}
	return nil
}
