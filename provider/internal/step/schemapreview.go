package step

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/schema"
)

// SchemaForecast is what a preview knows of a Schema's next run.
type SchemaForecast struct {
	Pending []schema.Item
	// Refusal is what the update would stop at before it runs anything.
	Refusal error
	// SyntaxErrors are the errors from parsing the pending statements on a server. Version is that server's version.
	SyntaxErrors []string
	Version      string
}

// Guess is the forecast for a cluster on which nothing has run.
func (t Schema) Guess() (f SchemaForecast, _ error) {
	script, err := t.script()
	if err == nil {
		var work schema.Work
		work, f.Refusal = script.Plan(&schema.Record{})
		f.Pending = work.Pending
	}
	return f, err
}

// Foresee reads the record, and has a server parse what has yet to run. It changes nothing.
func (t Schema) Foresee(ctx context.Context, r *Run) (f SchemaForecast, _ error) {
	script, err := t.script()
	if err != nil {
		return f, err
	}
	err = r.until(ctx, t.Prefix, func() (plan.Plan, error) {
		_, o, err := t.find(ctx, r)
		if o == nil && err == nil {
			o = t.foresee(ctx, r, script, &f)
		}
		return plan.Plan{WaitsFor: o}, err
	})
	return f, err
}

func (t Schema) foresee(ctx context.Context, r *Run, script *schema.Script, f *SchemaForecast) *plan.Obstacle {
	hosts, record, o := t.read(ctx, r.servers)
	if o != nil {
		return o
	}
	name, first := hosts[0].Host, r.servers.Host(hosts[0].Host)
	for _, open := range record.Open() {
		trace, err := catalog.ReadTrace(ctx, first, open.Claim.Session, open.Claim.Witness, open.Claim.At)
		if err != nil {
			return hostFailure("Could not find out how far an earlier update has got on", name, err)
		} else if trace.IsRunning {
			return stillRunning(name, open.Claim)
		}
		record.Entries = append(record.Entries, schema.Account(open, trace))
	}
	work, refusal := script.Plan(record)
	f.Pending, f.Refusal, f.Version = slices.DeleteFunc(work.Pending, func(item schema.Item) bool { return item.IsEnd }), refusal, hosts[0].Value.Version
	var texts []string
	for _, item := range f.Pending {
		texts = append(texts, item.SQL)
	}
	problems, err := catalog.Parse(ctx, first, texts)
	if err != nil {
		// That error could quote any of the statements.
		if reported, isServers := errors.AsType[*live.ServerError](err); isServers {
			reported.Message = "It could not parse them"
		}
		return hostFailure("Could not check the statements on", name, err)
	}
	for _, at := range slices.Sorted(maps.Keys(problems)) {
		reported, _ := errors.AsType[*live.ServerError](problems[at])
		f.SyntaxErrors = append(f.SyntaxErrors, strings.TrimSuffix(r.describe(plan.Obstacle{What: f.Pending[at].Place, Err: f.Pending[at].Discreetly(reported)}), "."))
	}
	return nil
}
