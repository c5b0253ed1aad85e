package step

import (
	"context"
	"time"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/move"
)

// MoveUsers moves the users, roles, row policies, quotas and settings profiles that were made by SQL from each host's disk to Keeper.
type MoveUsers struct {
	catalog.Layout
	IsSecure bool `json:"isSecure,omitempty"`
	// IsOn is the input replicateSqlUsers. A preview may not know its value, so the Step is also registered when it
	// is false, and then does nothing.
	IsOn bool `json:"isOn,omitempty"`
	// RerunOn changes whenever a host may be on another volume.
	RerunOn []string `json:"rerunOn"`
}

// Apply implements the task.
func (t MoveUsers) Apply(ctx context.Context, r *Run) error {
	if !t.IsOn {
		return nil
	}
	changes, end := r.startChanges(ctx, t.Name)
	defer end()
	return r.until(ctx, t.Prefix, func() (plan.Plan, error) {
		if _, err := r.logIn(ctx, t.Name, t.IsSecure); err != nil {
			return plan.Plan{}, err
		}
		m := &mover{changer: changes, hosts: t.Hosts()}
		if m.survey(ctx, false); m.err != nil || !m.found.IsOnDisks() && !m.found.IsGathered() && m.found.Unfences() == nil {
			return plan.Plan{}, m.err
		}
		installation, err := catalog.FindInstallation(ctx, r.Kube, live.Installations, t.Name)
		if err != nil || installation == nil {
			return plan.Plan{}, err
		}
		if o, err := changes.begin(ctx, installation); o != nil || err != nil {
			return plan.Plan{WaitsFor: o}, err
		}
		m.move(ctx)
		return plan.Plan{}, m.err
	})
}

// mover runs the phases of the move. After its first error, it skips the phases that remain.
type mover struct {
	*changer
	hosts []string
	found *move.Survey
	err   error
}

// move plans each phase from a fresh survey of the hosts, so it resumes where a killed update stopped.
func (m *mover) move(ctx context.Context) {
	if m.survey(ctx, true); m.err == nil && m.found.IsOnDisks() && !m.found.IsGathered() {
		m.refuse((*move.Survey).Conflict)
		m.apply(ctx, "fence a table", (*move.Survey).Fences)
		m.apply(ctx, "move to Keeper", (*move.Survey).Moves)
		m.apply(ctx, "refer to the kept copy", (*move.Survey).References)
		m.refuse((*move.Survey).Uneven)
		m.apply(ctx, "record the move", (*move.Survey).Record)
	}
	if m.err == nil && m.found.IsGathered() {
		m.apply(ctx, "drop a spare copy", (*move.Survey).Drops)
	}
	if m.err == nil && m.found.IsOnDisks() {
		m.fail(plan.Obstacle{What: "replicateSqlUsers: a host still has a user, role or limit on its disk", Remedy: "Run pulumi up again."})
	}
	m.apply(ctx, "remove a fence", (*move.Survey).Unfences)
}

func (m *mover) fail(o plan.Obstacle) {
	o.Patience = 30 * time.Second
	m.err = &obstacleError{o}
}

// survey lists the users, roles and other access entities of every host. Each host reloads them from Keeper first.
func (m *mover) survey(ctx context.Context, withStatements bool) {
	answers := catalog.Ask(ctx, m.servers, m.hosts, func(ctx context.Context, server live.SQL) (catalog.Entities, error) {
		return catalog.ReadEntities(ctx, server, withStatements)
	})
	for _, answer := range answers {
		if answer.Err != nil {
			m.fail(plan.Obstacle{What: "Could not list the users of " + answer.Host, Err: answer.Err})
		}
	}
	m.found = move.Take(answers)
}

func (m *mover) refuse(find func(*move.Survey) string) {
	if m.err == nil && find(m.found) != "" {
		m.fail(plan.Obstacle{What: "replicateSqlUsers: " + find(m.found), IsFinal: true})
	}
}

func (m *mover) apply(ctx context.Context, what string, phase func(*move.Survey) []move.Statement) {
	if m.err != nil {
		return
	}
	statements := phase(m.found)
	for _, statement := range statements {
		if err := m.send(ctx, statement.Host, live.Query{Text: statement.Text}); err != nil {
			m.fail(plan.Obstacle{What: "Could not " + what + " on " + statement.Host, Err: err})
			return
		}
	}
	if statements != nil {
		m.survey(ctx, true)
	}
}
