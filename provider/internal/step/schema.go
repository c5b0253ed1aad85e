package step

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/schema"
)

// Schema runs the statements of a ClickHouseSchema. Its cluster may belong to another stack, so it learns the layout from the installation.
type Schema struct {
	catalog.Layout
	// ID changes when the cluster is made again.
	ID       string `json:"id"`
	User     string `json:"user"`
	Database string `json:"database"`
	Owner    string `json:"owner"`
	// Source is a schema.Source as JSON. It is always kept as a secret, because DDL often holds a password.
	Source string `json:"source"`
}

func (t Schema) script() (*schema.Script, error) {
	var source schema.Source
	if json.Unmarshal([]byte(t.Source), &source) != nil {
		return nil, errors.New("the statements have not reached their step. This is a fault of the package, so please report it")
	}
	return schema.Read(source, t.Database, t.Owner), nil
}

// Apply implements the task.
func (t Schema) Apply(ctx context.Context, r *Run) error {
	script, err := t.script()
	if err != nil {
		return err
	}
	changes, end := r.startChanges(ctx, t.Name)
	defer end()
	m := &migrating{Schema: t, changer: changes, script: script}
	err = r.until(ctx, t.Prefix, func() (plan.Plan, error) {
		o, err := m.round(ctx)
		return plan.Plan{WaitsFor: o}, err
	})
	if m.cutOff != "" {
		return errors.New(m.cutOff + ": had not ended when this update did, and goes on in the server. Run pulumi up to wait for it, with a longer timeout if need be")
	}
	return err
}

// migrating is one run of a Schema, under the Lease.
type migrating struct {
	Schema
	*changer
	script *schema.Script
	hosts  []catalog.Answer[catalog.SchemaHost]
	// unsaved are entries that some host may lack, because writing them has failed.
	unsaved []catalog.View
	// cutOff is the place of the statement that was running when the context ended.
	cutOff string
}

func (m *migrating) round(ctx context.Context) (*plan.Obstacle, error) {
	installation, o, err := m.find(ctx, m.Run)
	if o == nil && err == nil {
		o, err = m.begin(ctx, installation)
	}
	if o != nil || err != nil {
		return o, err
	}
	var record *schema.Record
	if m.hosts, record, o = m.read(ctx, m.servers); o != nil {
		return o, nil
	}
	if m.unsaved != nil {
		return again(m.spread(ctx, record)), nil
	}
	if open := record.Open(); open != nil {
		return again(m.closeClaim(ctx, open[0], record)), nil
	}
	work, refusal := m.script.Plan(record)
	if o := m.spread(ctx, record); o != nil {
		return o, nil
	}
	if refusal != nil {
		return refused(refusal.Error()), nil
	}
	if work.Known != nil {
		if o := m.save(ctx, schema.Entry{Name: newEntryName(), Database: m.Database, Owner: m.Owner, Done: work.Known}); o != nil {
			return o, nil
		}
	}
	return m.runAll(ctx, work.Pending), nil
}

// again returns o. If o is nil, it returns an obstacle that starts the next round at once.
func again(o *plan.Obstacle) *plan.Obstacle {
	if o == nil {
		return &plan.Obstacle{What: "Reading which statements have run", IsUnderWay: true}
	}
	return o
}

// find fills in the layout from the installation, and logs in once every host is ready.
func (t *Schema) find(ctx context.Context, r *Run) (*catalog.Installation, *plan.Obstacle, error) {
	found, err := User{Cluster: t.Name}.find(ctx, r.Kube)
	if err != nil {
		return nil, nil, err
	}
	if refusal := requireRunning(found.Installation, t.Name, r.Kube.Namespace); refusal != nil {
		return nil, refused(refusal.Error()), nil
	}
	t.Shards, t.Replicas = found.Installation.Spec.Counts()
	if o := awaitWhole(found, t.Hosts()); o != nil {
		return nil, o, nil
	}
	_, err = r.logIn(ctx, t.Name, found.Installation.Spec.RequiresTLS())
	return found.Installation, nil, err
}

// read gathers the record of statements. Every host must answer, because any of them may be the only one that has some entry.
func (t *Schema) read(ctx context.Context, servers *catalog.Servers) ([]catalog.Answer[catalog.SchemaHost], *schema.Record, *plan.Obstacle) {
	hosts := catalog.Ask(ctx, servers, t.Hosts(), catalog.ReadSchemaHost)
	if o := firstFailure("Could not read which statements have run from", hosts); o != nil {
		return nil, nil, o
	}
	record, err := schema.Gather(hosts)
	if err != nil {
		return nil, nil, refused(err.Error())
	}
	return hosts, record, nil
}

// hostPatience is how long errors from a ready host are retried. A host that is restarting is not ready, and
// awaitWhole waits for it instead.
const hostPatience = 2 * time.Minute

func hostFailure(what, host string, err error) *plan.Obstacle {
	return &plan.Obstacle{What: what + " " + host, Err: err, Patience: hostPatience, Remedy: "Once that is fixed, run pulumi up."}
}

func firstFailure[T any](what string, answers []catalog.Answer[T]) *plan.Obstacle {
	for _, answer := range answers {
		if answer.Err != nil {
			return hostFailure(what, answer.Host, answer.Err)
		}
	}
	return nil
}
