package step

import (
	"context"
	"time"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/schema"
)

// settling is the wait for the effect of a statement that the first host has accepted.
//
// The server could do this wait itself, with mutations_sync. But under ON CLUSTER, a server runs the statement again whenever that wait
// fails. With one replica down, an ALTER … UPDATE would be applied four times.
type settling struct {
	schema.Follow
	// place names the statement, and sent is no later than when it was sent.
	place string
	sent  time.Time
	// seen are the statement's mutations that have been seen unfinished. onSeen is called when that list grows.
	seen   []catalog.Mutation
	onSeen func([]catalog.Mutation)
}

const (
	unsettled = "Could not wait for the effect of a statement on"
	// mutationPatience is how long a mutation may keep failing. The server retries it, and the next try may work.
	mutationPatience = 3 * time.Second
)

// settle waits until every host has the statement's effect, and then returns nil, nil. It returns a broken mutation if one
// keeps failing or has been killed.
func (m *migrating) settle(ctx context.Context, s settling) (broken *schema.BrokenMutation, o *plan.Obstacle) {
	if m.Replicas > 1 && (s.AddsRows || s.Table != nil) {
		o = m.syncReplicas(ctx, s)
	}
	if o == nil && s.Table != nil && (s.MayMutate || m.Replicas > 1) {
		broken, o = m.awaitAlters(ctx, s)
	}
	if o != nil && ctx.Err() != nil {
		m.cutOff = s.place
	}
	return broken, o
}

// age is the number of seconds since the statement was sent, plus a margin because the server's timestamps are in whole seconds.
func (s settling) age() int64 { return max(0, int64(time.Since(s.sent).Seconds())) + 3 }

// syncReplicas makes each replica catch up with the statement, and fetch its rows. An insert through a view or a Distributed table can
// write to any table, so every table with a recent part is synced.
func (m *migrating) syncReplicas(ctx context.Context, s settling) *plan.Obstacle {
	answers := catalog.Each(m.Hosts(), func(host string) ([]catalog.Replica, error) {
		return catalog.ReadReplicas(ctx, m.servers.Host(host), s.age())
	})
	if o := firstFailure(unsettled, answers); o != nil {
		return o
	}
	syncs := schema.Syncs(s.Follow, answers)
	return firstFailure(unsettled, catalog.Each(m.Hosts(), func(host string) (any, error) {
		for _, statement := range syncs[host] {
			err := m.servers.Host(host).Exec(ctx, live.Query{Text: statement, IsLong: true})
			if err != nil && !hasCode(err, unknownTable, unknownDatabase) {
				return nil, err
			}
		}
		return nil, nil
	}))
}

func (m *migrating) awaitAlters(ctx context.Context, s settling) (*schema.BrokenMutation, *plan.Obstacle) {
	began, shown := time.Now(), ""
	for soundAt := began; ; {
		answers := catalog.Each(m.Hosts(), func(host string) (catalog.Alters, error) {
			return catalog.ReadAlters(ctx, m.servers.Host(host), *s.Table, s.age())
		})
		if o := firstFailure(unsettled, answers); o != nil {
			return nil, o
		}
		progress := schema.Follows(s.Follow, s.seen, answers)
		if len(progress.Seen) > len(s.seen) && s.onSeen != nil {
			s.onSeen(progress.Seen)
		}
		switch s.seen = progress.Seen; {
		case progress.Broken == nil:
			soundAt = time.Now()
		case progress.Broken.IsKilled, time.Since(soundAt) >= mutationPatience:
			return progress.Broken, nil
		}
		if progress.Behind == "" {
			return nil, nil
		}
		if line := s.place + " is running on " + progress.Behind + "."; line != shown && time.Since(began) >= quietTime {
			shown = line
			m.Log.Status(line)
		}
		select {
		case <-time.After(min(5*time.Millisecond+time.Since(began)/10, time.Second)):
		case <-ctx.Done():
			return nil, hostFailure(unsettled, progress.Behind, ctx.Err())
		}
	}
}

const killMutation = "The server keeps trying it, and later mutations wait behind it, until you end it with KILL MUTATION. "

// brokenObstacle leaves out the server's reason, which may quote the statement.
func brokenObstacle(place string, broken *schema.BrokenMutation) *plan.Obstacle {
	o := &plan.Obstacle{What: place + ": its mutation has been killed on " + broken.Host, IsFinal: true, Remedy: partlyDone}
	if !broken.IsKilled {
		o.What, o.Remedy = place+": its mutation fails on "+broken.Host+", as system.mutations shows", killMutation+partlyDone
	}
	return o
}
