package step

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/schema"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/sqltext"
)

// runner sends statements to the first host, one by one. It records a claim for each statement before it sends it.
type runner struct {
	*migrating
	host, session string
	settings      map[string]string
	// began is roughly when the hosts' clocks were read.
	began time.Time
	// open names the entry that holds claim. claimed are the claim's statements that have not ended. done are statements that have
	// ended and are not yet recorded.
	open          string
	claim         schema.Claim
	claimed, done []schema.Mark
	// isNarrow is set once the open claim has been cut down to the statement that is under way.
	isNarrow bool
	shownAt  time.Time
}

func (m *migrating) runAll(ctx context.Context, pending []schema.Item) (o *plan.Obstacle) {
	first := m.hosts[0]
	r := &runner{migrating: m, host: first.Host, settings: spec.StatementSettings(spec.Version(first.Value.Version)), began: time.Now(), shownAt: time.Now()}
	var unknown []schema.Mark
	for i, session := 0, -1; i < len(pending) && o == nil; i++ {
		item := pending[i]
		if item.IsEnd {
			r.done = append(r.done, item.Mark)
			continue
		}
		if item.Session != session {
			session, o = item.Session, r.openSession(ctx)
		}
		if o == nil && item.Runs() && len(r.claimed) == 0 {
			o = r.makeClaim(ctx, pending[i:])
		}
		if o == nil {
			unknown, o = r.run(ctx, item)
		}
	}
	if time.Since(r.began) >= quietTime {
		r.Log.Status("")
	}
	// An update that is cancelled or out of time still says how far it has got. If that fails too, the claim stays open, which is safe.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), renewal)
	defer cancel()
	if unsaved := r.checkpoint(ctx, unknown); o == nil {
		return unsaved
	}
	return o
}

func (r *runner) openSession(ctx context.Context) *plan.Obstacle {
	r.session, r.claimed = catalog.SchemaTag+rand.Text(), nil
	err := r.servers.Host(r.host).Exec(ctx, live.Query{
		Text: "USE " + live.Identifier(r.Database), IsUsers: true, User: r.User, Settings: map[string]string{"session_id": r.session},
	})
	switch {
	case hasCode(err, unknownDatabase):
		return refused("database: does not exist. Add it to the cluster's databases, or create it with a ClickHouseSchema that this one depends on")
	case err != nil:
		return hostFailure("Could not start a session on", r.host, err)
	}
	return nil
}

// entry returns a new entry that records the finished statements and closes the open claim.
func (r *runner) entry() schema.Entry {
	return schema.Entry{Name: newEntryName(), Database: r.Database, Owner: r.Owner, Done: r.done, Closes: r.open}
}

func (r *runner) makeClaim(ctx context.Context, pending []schema.Item) *plan.Obstacle {
	if len(r.done) > mostMarks {
		if o := r.checkpoint(ctx, nil); o != nil {
			return o
		}
	}
	first, entry := r.hosts[0].Value, r.entry()
	marks, isLogged := schema.Batch(pending, first.LogsQueries)
	for i := range marks {
		marks[i].Query = fmt.Sprintf("%s-%s-%d", r.session, strings.TrimPrefix(entry.Name, schema.EntryPrefix), i)
	}
	r.claim = schema.Claim{Marks: marks, User: r.User, Session: r.session, At: first.Now + int64(time.Since(r.began).Seconds())}
	if isLogged {
		r.claim.Witness = catalog.Tag + entry.Name
	}
	entry.Claim, r.isNarrow = &r.claim, false
	o := r.saveClaim(ctx, entry)
	if r.open, r.done, r.claimed = entry.Name, nil, marks; o != nil {
		// The claim may have reached some hosts, so write it to all of them later, and close it like any other.
		r.unsaved, r.claimed = append(r.unsaved, entry.View()), nil
	}
	return o
}

// checkpoint records the statements that have ended. If one is still under way, it leaves open a claim for that statement alone.
func (r *runner) checkpoint(ctx context.Context, unknown []schema.Mark) *plan.Obstacle {
	if r.open == "" && r.done == nil || r.isNarrow && len(r.claimed) > 0 {
		return r.save(ctx)
	}
	entry := r.entry()
	if entry.Unknown, r.open, r.done = unknown, "", nil; len(r.claimed) > 0 {
		r.claimed, r.isNarrow = r.claimed[:1], true
		r.claim.Marks = slices.Clone(r.claimed)
		entry.Claim, r.open = &r.claim, entry.Name
	}
	return r.save(ctx, entry)
}

// run runs one statement, and returns it as unknown if it failed midway. If no answer came, the statement stays claimed, so that the next
// round can find out how it ended.
func (r *runner) run(ctx context.Context, item schema.Item) (unknown []schema.Mark, _ *plan.Obstacle) {
	sent := time.Now()
	err := r.await(ctx, item)
	reported, isServers := errors.AsType[*live.ServerError](err)
	isReported := isServers && reported.Code != 0
	if isReported || errors.Is(err, errNoLease) || err != nil && !item.Runs() {
		if isReported && item.Runs() && !schema.HadNoEffect(item.Mark, reported) {
			unknown = r.claimed[:1]
		}
		r.claimed = nil
	}
	switch {
	case err == nil && !item.Runs():
		return nil, nil
	case err == nil:
		return r.finish(ctx, item, sent)
	case hasCode(err, sessionNotFound, sessionIsLocked):
		return nil, &plan.Obstacle{What: item.Place + ": its session has ended", Patience: hostPatience, Remedy: "Run pulumi up."}
	case isReported:
		return unknown, &plan.Obstacle{What: item.Place, Err: item.Discreetly(reported), Remedy: remedyFor(reported, unknown != nil), IsFinal: true}
	case ctx.Err() != nil && len(r.claimed) > 0:
		r.cutOff = item.Place
	}
	return nil, hostFailure(item.Place+": no answer came from", r.host, err)
}

// finish waits for the effect of a statement that the server has taken.
func (r *runner) finish(ctx context.Context, item schema.Item, sent time.Time) (unknown []schema.Mark, _ *plan.Obstacle) {
	broken, o := r.settle(ctx, settling{Follow: item.Follow, place: item.Place, sent: sent, onSeen: func(seen []catalog.Mutation) {
		r.claim.Mutations, r.isNarrow = seen, false
		_ = r.checkpoint(ctx, nil) // it is tried again with the next entry
	}})
	switch {
	case o != nil:
		return nil, o
	case broken != nil:
		if o = brokenObstacle(item.Place, broken); broken.Reason != "" {
			o.Err = item.Discreetly(live.ParseError(broken.Reason))
		}
		unknown, r.claimed = r.claimed[:1], nil
		return unknown, o
	}
	r.done, r.claimed = append(r.done, r.claimed[0]), r.claimed[1:]
	return nil, nil
}

const partlyDone = "It may have had part of its effect, " + schema.Settle + "."

func remedyFor(err *live.ServerError, isUnknown bool) (remedy string) {
	if strings.Contains(err.Message, "grant TABLE ENGINE ON") {
		remedy = "On replicas, use a Replicated engine, or set allowUnreplicatedTables: true on the cluster. "
	}
	if isUnknown && strings.Contains(strings.ToLower(err.Message), "mutation") {
		remedy += killMutation
	}
	if isUnknown {
		remedy += partlyDone
	}
	return strings.TrimSpace(remedy)
}

// await sends a statement and waits for the answer. If the statement is slow, the claim is narrowed to it. Then no other statement is in
// doubt if both the server and this update die.
func (r *runner) await(ctx context.Context, item schema.Item) error {
	query := live.Query{Text: sqltext.WithSettings(item.SQL, spec.StatementValues) + item.Rows, IsUsers: true, IsLong: true, User: r.User, Settings: map[string]string{
		// Without session_check, a server that has lost the session would start a new one, in the database default.
		"session_id": r.session, "session_check": "1", "query_id": r.session + "-" + rand.Text(), "default_format": "Null",
	}}
	if maps.Copy(query.Settings, r.settings); item.Runs() {
		query.Settings["query_id"] = r.claimed[0].Query
	}
	ended := make(chan error, 1)
	go func() {
		err := r.send(ctx, r.host, query)
		// A server frees a session only just after it has answered.
		for tries := 0; tries < 100 && hasCode(err, sessionIsLocked); tries++ {
			time.Sleep(10 * time.Millisecond)
			err = r.send(ctx, r.host, query)
		}
		ended <- err
	}()
	if time.Since(r.shownAt) >= quietTime {
		r.show(item)
	}
	select {
	case err := <-ended:
		return err
	case <-time.After(quietTime):
	}
	if r.show(item); item.Runs() {
		_ = r.checkpoint(ctx, nil) // it is tried again with the next entry
	}
	return <-ended
}

func (r *runner) show(item schema.Item) {
	r.shownAt = time.Now()
	r.Log.Status(item.Place + " is running.")
}
