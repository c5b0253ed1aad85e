package step

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/schema"
)

const unrecorded = "Could not record which statements have run on"

// newEntryName returns a unique name for an entry. The time in it only helps people who read the record: no code depends on the order.
func newEntryName() string {
	return schema.EntryPrefix + time.Now().UTC().Format("20060102150405") + "_" + strings.ToLower(rand.Text()[:12])
}

// spread gives each host the part of the record that it lacks.
func (m *migrating) spread(ctx context.Context, record *schema.Record) *plan.Obstacle {
	if o := m.write(ctx, m.Hosts(), func(host string) []catalog.View { return record.Lacking[host] }, nil); o != nil {
		return o
	}
	return m.save(ctx)
}

// mostMarks limits the size of one entry. A server parses a stored view with its default max_query_size of 256 KiB, so an
// entry must stay well below that.
const mostMarks = 200

// save adds entries to the record on every host. If that fails, the next call tries them again.
func (m *migrating) save(ctx context.Context, entries ...schema.Entry) *plan.Obstacle {
	for _, entry := range entries {
		for len(entry.Done) > mostMarks {
			part := schema.Entry{Name: newEntryName(), Database: entry.Database, Owner: entry.Owner, Done: entry.Done[:mostMarks]}
			m.unsaved, entry.Done = append(m.unsaved, part.View()), entry.Done[mostMarks:]
		}
		m.unsaved = append(m.unsaved, entry.View())
	}
	o := m.write(ctx, m.Hosts(), func(string) []catalog.View { return m.unsaved }, nil)
	if o == nil {
		m.unsaved = nil
	}
	return o
}

// saveClaim writes a claim to the first host before the others, with the claim's Witness as the query id. So if any host has the claim, the
// first host's query log should have that query, which catalog.ReadTrace relies on.
func (m *migrating) saveClaim(ctx context.Context, entry schema.Entry) *plan.Obstacle {
	if o := m.save(ctx); o != nil {
		return o
	}
	hosts, views := m.Hosts(), []catalog.View{entry.View()}
	var witness map[string]string
	if entry.Claim.Witness != "" {
		witness = map[string]string{"query_id": entry.Claim.Witness}
	}
	o := m.write(ctx, hosts[:1], func(string) []catalog.View { return views }, witness)
	if o == nil {
		o = m.write(ctx, hosts[1:], func(string) []catalog.View { return views }, nil)
	}
	return o
}

func (m *migrating) write(ctx context.Context, hosts []string, viewsOf func(host string) []catalog.View, settings map[string]string) *plan.Obstacle {
	return firstFailure(unrecorded, catalog.Each(hosts, func(host string) (_ any, err error) {
		known := &m.hosts[slices.IndexFunc(m.hosts, func(h catalog.Answer[catalog.SchemaHost]) bool { return h.Host == host })].Value
		for _, view := range viewsOf(host) {
			if len(known.Views) == 0 {
				err = m.send(ctx, host, live.Query{Text: schema.CreateRecord})
			}
			if err == nil {
				err = m.send(ctx, host, live.Query{Text: schema.Create(view), Settings: settings})
			}
			if err != nil {
				return nil, err
			}
			known.Views = append(known.Views, view)
		}
		return nil, nil
	}))
}

// The codes of ClickHouse's errors.
const (
	unknownTable    = 60
	unknownDatabase = 81
	sessionNotFound = 372
	sessionIsLocked = 373
)

func hasCode(err error, codes ...int) bool {
	reported, isServers := errors.AsType[*live.ServerError](err)
	return isServers && slices.Contains(codes, reported.Code)
}

func stillRunning(host string, claim *schema.Claim) *plan.Obstacle {
	return &plan.Obstacle{
		What:   "A statement of an earlier update is running on " + host,
		Remedy: "Run pulumi up to go on waiting for it. Its id in system.processes starts with " + claim.Session + ".",
	}
}

// closeClaim finds out what has become of the statements of an update that was cut off, and records that.
func (m *migrating) closeClaim(ctx context.Context, open schema.Entry, record *schema.Record) *plan.Obstacle {
	first, claim := m.hosts[0], open.Claim
	// A statement may still be on its way to the server. Once its session is closed, it can no longer start.
	err := m.send(ctx, first.Host, live.Query{Text: "SELECT 1", User: claim.User, Settings: map[string]string{"session_id": claim.Session, "close_session": "1"}})
	var trace catalog.Trace
	if err == nil {
		trace, err = catalog.ReadTrace(ctx, m.servers.Host(first.Host), claim.Session, claim.Witness, claim.At)
	}
	if hasCode(err, sessionIsLocked) || err == nil && trace.IsRunning {
		return stillRunning(first.Host, claim)
	} else if err != nil {
		return hostFailure("Could not find out how far an earlier update has got on", first.Host, err)
	}
	const place = "A statement of an earlier update"
	closing := schema.Account(open, trace)
	closing.Name = newEntryName()
	var broken *schema.BrokenMutation
	// Each statement was sent only after the one before had taken effect, so only the last needs waiting for.
	if last := len(closing.Done) - 1; last >= 0 {
		var o *plan.Obstacle
		sent := time.Now().Add(time.Duration(claim.At-first.Value.Now) * time.Second)
		if broken, o = m.settle(ctx, settling{Follow: closing.Done[last].Follow, place: place, sent: sent, seen: claim.Mutations}); o != nil {
			return o
		} else if broken != nil {
			closing.Done, closing.Unknown = closing.Done[:last], append(closing.Done[last:], closing.Unknown...)
		}
	}
	o := m.spread(ctx, record)
	if o == nil {
		o = m.save(ctx, closing)
	}
	if o == nil && broken != nil && !broken.IsKilled {
		return brokenObstacle(place, broken)
	}
	return o
}
