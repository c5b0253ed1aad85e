package model

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/mend"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

const (
	sharedDatabase = "events"
	// MostReplicas is as many as a story asks for.
	MostReplicas = 3
)

// Tables are those of every cluster. The database events is a Replicated one, and the tables named late are plain until they are converted.
var Tables = []catalog.Table{{Database: "default", Name: "t"}, {Database: "default", Name: "late"}, {Database: sharedDatabase, Name: "t"}, {Database: sharedDatabase, Name: "late"}}

// declared is the one database of the inputs.
var declared = catalog.Held{Table: catalog.Table{Database: sharedDatabase}, Engine: "Replicated", EngineFull: "Replicated('/events', '{shard}', '{replica}')"}

// Cluster is a running cluster, and the inputs of its next update.
type Cluster struct {
	Shards, Replicas int
	Converts         bool
	Allowed          []string
	// Meanwhile is called after each action of an update.
	Meanwhile func()
	// Trace has what the updates have done.
	Trace []string

	// running is the number of replicas in the installation.
	running int
	hosts   map[string]*host
	all     []*host
	keeper  map[string]*node
	volumes map[string]string
	// now is in seconds, and drawn counts the ids that have been given out.
	now, treeMadeAt int64
	drawn           int
	// fault is the first action that has broken a promise.
	fault error
}

// New returns a cluster whose hosts have the Tables, and no rows.
func New(shards, replicas int) *Cluster {
	c := &Cluster{Shards: shards, Replicas: replicas, running: replicas, hosts: map[string]*host{}, keeper: map[string]*node{}, now: 1000, Meanwhile: func() {}}
	layout := c.layout()
	layout.Replicas = MostReplicas
	for i, name := range layout.Hosts() {
		c.hosts[name] = &host{name: name, shard: i / MostReplicas}
		c.all = append(c.all, c.hosts[name])
	}
	c.volumes = map[string]string{}
	for _, h := range c.inLayout(replicas) {
		c.start(h)
		h.state, c.volumes[layout.ClaimOf(h.name)] = catalog.Whole, h.volume
		c.fault = errors.Join(c.fault, c.create(h, declared))
		for _, name := range Tables {
			def := catalog.Held{Table: name, UUID: "id-of-" + name.String(), Engine: "MergeTree", EngineFull: "MergeTree ORDER BY n SETTINGS index_granularity = 8192"}
			if name.Name != "late" {
				def.Engine, def.EngineFull = "ReplicatedMergeTree", strings.Replace(def.EngineFull, "MergeTree", "ReplicatedMergeTree('/clickhouse/tables/{uuid}/{shard}', '{replica}')", 1)
			}
			if name.Database == sharedDatabase {
				c.keeper["/events"].tables[name.Name] = def
			} else {
				c.fault = errors.Join(c.fault, c.create(h, def))
			}
		}
	}
	c.settle()
	return c
}

func (c *Cluster) layout() catalog.Layout {
	return catalog.Layout{Name: "analytics", Prefix: "chi-analytics-cluster-", ClaimName: "data", Shards: c.Shards, Replicas: c.Replicas}
}

func (c *Cluster) inLayout(replicas int) (hosts []*host) {
	for i, h := range c.all {
		if i%MostReplicas < replicas {
			hosts = append(hosts, h)
		}
	}
	return hosts
}

// Running lists the hosts of the installation.
func (c *Cluster) Running() (names []string) {
	for _, h := range c.inLayout(c.running) {
		names = append(names, h.name)
	}
	return names
}

func (c *Cluster) draw() int {
	c.drawn++
	return c.drawn
}

func (c *Cluster) start(h *host) {
	if h.volume == "" {
		*h = host{name: h.name, shard: h.shard, volume: fmt.Sprint("v", c.draw()), state: catalog.New, noted: map[catalog.Table]catalog.Held{}}
		h.tables = map[catalog.Table]*table{{Database: "default"}: {def: catalog.Held{Table: catalog.Table{Database: "default"}, Engine: "Atomic", EngineFull: "Atomic"}}}
	}
	for _, t := range h.tables {
		t.parts, t.lags = t.active(), false
	}
	h.isUp, h.isClosed, h.isRetired = true, false, false
}

// see takes the looks that the Step mend takes. With sight, it takes that one look.
func (c *Cluster) see(hosts []*host, m *mend.Memory, sight *catalog.Sight) *mend.Cluster {
	seen := &mend.Cluster{
		Wanted:  mend.Wanted{Layout: c.layout(), HasKeeper: true, Converts: c.Converts, Allowed: c.Allowed},
		Volumes: c.volumes, IsSettled: true, HasClaim: func(name string) bool { return c.hosts[name].volume != "" },
	}
	for _, h := range hosts {
		each := &mend.Host{Name: h.name, HasVolume: h.volume != "", Pod: "uid", IsRetired: h.isRetired, Err: errors.New("connection refused")}
		if seen.Hosts = append(seen.Hosts, each); h.isUp && !h.isClosed && sight != nil {
			each.Holdings, each.Err = c.holdings(h, *sight), nil
		} else if h.isUp && !h.isClosed {
			each.Holdings, each.Err = c.holdings(h, catalog.Sight{}), nil
		}
	}
	if sight != nil {
		return seen
	}
	closer := seen.Closer(m)
	for _, h := range closer {
		h.Holdings = c.holdings(c.hosts[h.Name], catalog.Sight{IsClose: true})
		if n := c.keeper["/events"]; n != nil && h.State == catalog.New && c.hosts[h.Name].tables[catalog.Table{Database: sharedDatabase}] == nil {
			h.Declared = []*catalog.Held{new(declared)}
			for _, name := range slices.Sorted(maps.Keys(n.tables)) {
				h.Declared = append(h.Declared, defined(n.tables[name]))
			}
		}
	}
	for _, h := range closer {
		h.Nodes = c.nodes(seen.Paths(h))
	}
	return seen
}

// ErrKilled ends an update that was to be killed.
var ErrKilled = errors.New("killed")

// Up runs an update, and kills it after some actions unless that number is 0. A red one returns what it would print.
func (c *Cluster) Up(killAfter int) error {
	u := &update{Cluster: c, left: killAfter}
	if c.Replicas < c.running {
		m := mend.NewMemory(fmt.Sprint(c.draw()))
		if err := u.until(m, func() mend.Plan {
			seen := c.see(c.inLayout(c.running), m, &catalog.Sight{IsClose: true})
			for _, h := range seen.Hosts {
				h.Nodes = c.nodes(seen.LastRecords(h))
			}
			return seen.Retire(m)
		}); err != nil {
			return err
		}
		c.checkRetirement()
	}
	// The operator stops the hosts that go, and starts those that are added or have no claim.
	for i, h := range c.all {
		if replica := i % MostReplicas; replica >= c.Replicas {
			h.isUp = false
		} else if replica >= c.running || h.volume == "" || h.isClosed {
			c.start(h)
		}
	}
	c.running = c.Replicas
	c.settle()
	m, turns := mend.NewMemory(fmt.Sprint(c.draw())), []mend.Turn(nil)
	err := u.until(m, func() mend.Plan {
		for ; len(turns) > 0; turns = turns[1:] {
			if p := c.see(c.inLayout(c.Replicas), m, &catalog.Sight{IsClose: true, Only: turns[0].Tables}).Convert(turns[0], m); !p.IsDone() {
				return p
			}
		}
		p := c.see(c.inLayout(c.Replicas), m, nil).Next(m)
		turns = p.Turns
		return p
	})
	// This is the Step databases.
	for _, h := range c.inLayout(c.Replicas) {
		if err == nil && h.tables[declared.Table] == nil {
			err = c.create(h, declared)
			c.settle()
		}
	}
	return err
}

type update struct {
	*Cluster
	// left is the number of actions until the kill.
	left int
}

func (u *update) until(m *mend.Memory, next func() mend.Plan) error {
	const mostRounds, mostIdle = 300, 3
	for round, idle := 0, 0; round < mostRounds; round++ {
		u.now += 2
		p := next()
		if p.IsDone() {
			return nil
		}
		if p.Volumes != nil {
			u.volumes = p.Volumes
		}
		if p.Changes() || p.Turns != nil {
			idle = 0
		} else if idle++; p.WaitsFor.IsFinal || idle == mostIdle {
			return errors.New(p.WaitsFor.What + ". " + p.WaitsFor.Remedy)
		}
		if err := u.carryOut(p.Actions, m); err != nil {
			return err
		}
	}
	return errors.New("the update does not get anywhere")
}

func (u *update) carryOut(actions []mend.Action, m *mend.Memory) error {
	hasFailed := map[string]bool{}
	for _, a := range actions {
		if a.LacksProof() {
			return fmt.Errorf("it would %s with no proof", a.What)
		}
		if hasFailed[a.Host] {
			continue
		}
		var before map[Row]bool
		if a.Verb != mend.Other && a.Verb != mend.Mark && a.Verb != mend.Create {
			before = u.copies(anywhere)
		}
		err := u.perform(a)
		if u.Trace = append(u.Trace, "  "+a.Host+": "+a.What); err != nil {
			u.Trace = append(u.Trace, "    "+err.Error())
		}
		if hasFailed[a.Host] = m.Tell(a, err) != nil; before != nil && u.fault == nil {
			if lost := without(before, u.copies(anywhere)); lost != nil {
				u.fault = fmt.Errorf("to %s on %s has lost the only copy of %v", a.What, a.Host, lost)
			}
		}
		if u.left--; u.left == 0 {
			return ErrKilled
		}
		u.Meanwhile()
	}
	return nil
}

func anywhere(*host, *table) bool { return true }

// copies returns the rows that some tables have, also in detached parts.
func (c *Cluster) copies(counts func(*host, *table) bool) map[Row]bool {
	rows := map[Row]bool{}
	add := func(p part) {
		for _, row := range p.rows {
			rows[row] = true
		}
	}
	for _, h := range c.all {
		for _, t := range h.tables {
			if !counts(h, t) {
				continue
			}
			for _, p := range t.parts {
				if p.IsActive {
					add(p)
				}
			}
			for _, p := range t.detached {
				add(p.part)
			}
		}
	}
	return rows
}

func without(all, others map[Row]bool) (left []Row) {
	for row := range all {
		if !others[row] {
			left = append(left, row)
		}
	}
	return left
}

// checkRetirement holds that the replicated rows of a host that goes are on one that stays, unless a token has given them up.
func (c *Cluster) checkRetirement() {
	staying := c.inLayout(c.Replicas)
	leaving := c.copies(func(h *host, t *table) bool {
		return t.def.Path != "" && t.detached == nil && t.def.Database != spec.PassingDatabase && !slices.Contains(staying, h) && slices.Contains(c.inLayout(c.running), h) &&
			!slices.Contains(c.Allowed, "rows:"+h.name+"->none")
	})
	if lost := without(leaving, c.copies(func(h *host, _ *table) bool { return slices.Contains(staying, h) })); lost != nil && c.fault == nil {
		c.fault = fmt.Errorf("only a replica that goes has %v", lost)
	}
}

// Rows returns those that a host's table shows, by their values.
func (c *Cluster) Rows(name string, of catalog.Table) (rows []Row, isThere bool) {
	t := c.hosts[name].tables[of]
	if t == nil {
		return nil, false
	}
	for _, p := range t.active() {
		rows = append(rows, p.rows...)
	}
	slices.SortFunc(rows, func(a, b Row) int { return (a.Value-b.Value)<<32 + a.ID - b.ID })
	return rows, true
}

// Answers says whether a host takes queries.
func (c *Cluster) Answers(name string) bool { return c.hosts[name].isUp && !c.hosts[name].isClosed }

// Parts counts the active parts of each of a host's tables.
func (c *Cluster) Parts(name string) map[catalog.Table]int {
	counts := map[catalog.Table]int{}
	if h := c.hosts[name]; h != nil {
		for _, each := range Tables {
			if t := h.tables[each]; t != nil {
				counts[each] = len(t.active())
			}
		}
	}
	return counts
}

// Check says what is wrong with the cluster after a green update. Unless maySetAside is set, every row that a host has must be in its table.
func (c *Cluster) Check(maySetAside bool) error {
	if c.fault != nil {
		return c.fault
	}
	shown, hosts := map[Row]bool{}, c.inLayout(c.Replicas)
	for i, h := range hosts {
		for name, t := range h.tables {
			if h.state != catalog.Whole || !c.isWritable(t) || c.fenceOf(t) != "" || !slices.Contains(Tables, name) && name.Name != "" && name.Database != spec.AsideDatabase {
				return fmt.Errorf("%s is %s, and its table %s is read-only, fenced or left over", h.name, h.state, name)
			}
		}
		for _, name := range Tables {
			rows, _ := c.Rows(h.name, name)
			t, first := h.tables[name], hosts[i-i%c.Replicas]
			if theirs, _ := c.Rows(first.name, name); t != nil && t.def.Path != "" && !slices.Equal(rows, theirs) || t == nil && first.tables[name] != nil {
				return fmt.Errorf("%s has %v on %s, and %v on %s", name, rows, h.name, theirs, first.name)
			}
			if t != nil && c.Converts && t.def.Path == "" || len(slices.Compact(slices.Clone(rows))) != len(rows) {
				return fmt.Errorf("%s is plain on %s, or has a row twice: %v", name, h.name, rows)
			}
			for _, row := range rows {
				shown[row] = true
			}
		}
	}
	if hidden := without(c.copies(func(h *host, _ *table) bool { return slices.Contains(hosts, h) }), shown); hidden != nil && !maySetAside {
		return fmt.Errorf("no table shows %v", hidden)
	}
	return nil
}
