// Package mend plans the work on tables: filling a host, retiring one, converting plain tables, and starting again in a Keeper that was lost.
//
// Each plan follows from what the hosts have at that moment, so an update may die after any action. Whatever removes rows carries a proof
// that they are elsewhere. Without one, they are set aside or the update refuses.
package mend

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

type held = catalog.Held

// Wanted holds the inputs that affect tables.
type Wanted struct {
	catalog.Layout
	HasKeeper bool
	// Converts is the input replicateTables, and Allowed is allowChanges.
	Converts bool
	Allowed  []string
	// IsFirst is set for a cluster that is being created.
	IsFirst bool
	// Leaver names a host that stays in the layout but is about to give up its volume. It is empty if there is none.
	Leaver string
}

// Host is one host, as it was seen.
type Host struct {
	Name      string
	HasVolume bool
	// Pod is the UID of its pod, if it has one.
	Pod string
	// Serves is set while the host is behind the Service, provided that its readiness probe reads the volume's state.
	// A plan can then take the host out of the Service by marking its volume.
	Serves bool
	// IsRetired is set once its client ports may have been closed for its removal.
	IsRetired bool
	// Holdings is nil for a host that does not answer, which has Err instead.
	*catalog.Holdings
	Err error
	// Declared has the Replicated databases of the inputs that it lacks, and the tables that Keeper has for those.
	Declared []*held
	// Nodes has the names below the paths that Cluster.Paths has asked for.
	Nodes map[string][]string

	index   map[catalog.Table]*held
	indexed *catalog.Holdings
	// orphaned has each database that is an orphan, or has one.
	orphaned map[string]bool
}

// Cluster holds what is wanted and what was found. A plan depends only on this and on the Memory.
type Cluster struct {
	Wanted
	Hosts []*Host
	// Volumes has the id of the volume that each claim had when its host was last whole.
	Volumes map[string]string
	// HasClaim also knows of hosts that have been removed.
	HasClaim func(host string) bool
	// IsSettled is set once the operator is done.
	IsSettled bool

	shards map[int][]*Host
}

// Plan is what to do now. The zero value says that all is as wanted.
type Plan struct {
	// The caller stores Volumes in place of Cluster.Volumes, and saves Warnings. It does both before it runs the actions.
	Volumes  map[string]string
	Warnings []string
	// The actions of one host run in order. Different hosts run theirs in parallel.
	Actions []Action
	// Turns are the groups of tables to convert. The caller passes each to Cluster.Convert, one after the other.
	Turns    []Turn
	WaitsFor *plan.Obstacle
}

// IsDone says whether there is nothing to do or to wait for.
func (p Plan) IsDone() bool { return !p.Changes() && p.Turns == nil && p.WaitsFor == nil }

// Changes says whether there is something to do.
func (p Plan) Changes() bool { return len(p.Actions) > 0 || p.Volumes != nil }

func (p *Plan) add(other Plan) {
	p.Actions, p.Warnings = append(p.Actions, other.Actions...), append(p.Warnings, other.Warnings...)
	if other.WaitsFor != nil && (p.WaitsFor == nil || p.WaitsFor.Remedy == "") {
		p.WaitsFor = other.WaitsFor
	}
}

func act(actions ...Action) Plan { return Plan{Actions: actions} }

func wait(format string, args ...any) Plan {
	return Plan{WaitsFor: &plan.Obstacle{What: fmt.Sprintf(format, args...)}}
}

// or adds a remedy to a wait, and sets how long the wait may last. A patience of 0 means until the update's timeout.
func (p Plan) or(patience time.Duration, remedy string, args ...any) Plan {
	p.WaitsFor.Patience, p.WaitsFor.Remedy = patience, fmt.Sprintf(remedy, args...)
	return p
}

func refuse(format string, args ...any) Plan {
	p := wait(format, args...)
	p.WaitsFor.IsFinal = true
	return p
}

func token(path, from, to string) string {
	return guard.Token{Path: rule.Path(path), From: from, To: to}.String()
}

func (c *Cluster) allows(token string) bool { return slices.Contains(c.Allowed, token) }

// placeOf reads the two numbers at the end of a host's name.
func placeOf(host string) (shard, replica int) {
	last := strings.LastIndex(host, "-")
	shard, _ = strconv.Atoi(host[strings.LastIndex(host[:last], "-")+1 : last]) // they are digits
	replica, _ = strconv.Atoi(host[last+1:])
	return shard, replica
}

// hostOf finds the host in a replica's name in Keeper. It is empty for a replica of another cluster that shares the table.
func (c *Cluster) hostOf(member string) string {
	match := hostInMember.FindStringSubmatch(member)
	if match == nil || match[2] != c.Prefix {
		return ""
	}
	return match[1]
}

var hostInMember = regexp.MustCompile(`(?:^|[^a-z0-9-])((chi-[a-z0-9-]*-)\d{1,4}-\d{1,4})(?:$|[^0-9])`)

func (c *Cluster) stays(host string) bool {
	shard, replica := placeOf(host)
	return shard < c.Shards && replica < c.Replicas && host != c.Leaver
}

// shardOf lists the hosts of a host's shard, itself among them.
func (c *Cluster) shardOf(h *Host) []*Host {
	if c.shards == nil {
		c.shards = map[int][]*Host{}
		for _, each := range c.Hosts {
			shard, _ := placeOf(each.Name)
			c.shards[shard] = append(c.shards[shard], each)
		}
	}
	shard, _ := placeOf(h.Name)
	return c.shards[shard]
}

func (c *Cluster) peersOf(h *Host) []*Host {
	return where(c.shardOf(h), func(other *Host) bool { return other != h })
}

func where[T any](all []T, meets func(T) bool) (some []T) {
	for _, each := range all {
		if meets(each) {
			some = append(some, each)
		}
	}
	return some
}

// first returns the zero value if none meets the condition.
func first[T any](all []T, meets func(T) bool) (found T) {
	if at := slices.IndexFunc(all, meets); at >= 0 {
		found = all[at]
	}
	return found
}

func (h *Host) answers() bool { return h.Holdings != nil }

// mayHold says whether the host has a volume but does not answer. It may then hold rows that the plan cannot see.
func (h *Host) mayHold() bool { return !h.answers() && h.HasVolume }

func (h *Host) isWhole() bool { return h.answers() && h.State == catalog.Whole }

// get returns a table, a database or a function, or nil.
func (h *Host) get(name catalog.Table) *held {
	if h.indexed != h.Holdings {
		h.index, h.indexed, h.orphaned = map[catalog.Table]*held{}, h.Holdings, map[string]bool{}
		for _, each := range slices.Concat(h.Databases, h.Tables, h.Functions) {
			if h.index[each.Table] = each; each.IsOrphan() {
				h.orphaned[each.Database] = true
			}
		}
	}
	return h.index[name]
}

func (h *Host) database(name string) *held { return h.get(catalog.Table{Database: name}) }

// isShared says whether a table is in a Replicated database, where one host's DDL reaches all.
func (h *Host) isShared(t *held) bool {
	database := h.database(t.Database)
	return t.Name != "" && database != nil && database.Engine == "Replicated"
}

// usersTables leaves out those that an update has made on this host alone.
func (h *Host) usersTables() []*held {
	return where(h.Tables, func(t *held) bool { return !spec.IsHostsOwn(t.Database) })
}

// awaitHolder waits for a host that does not answer. why completes the sentence "<host> does not answer, and …".
func (c *Cluster) awaitHolder(holder *Host, why string) Plan {
	p := wait("%s does not answer, and %s", holder.Name, why).or(0,
		"Get it running; pausing and resuming the cluster starts every host. Only if its volume is lost for good, delete the claim %s.", c.ClaimOf(holder.Name))
	p.WaitsFor.Err = holder.Err
	return p
}

// Closer lists the hosts that need a close look, which reads their tables in detail, parts included. It decides from what has been read so far.
func (c *Cluster) Closer(m *Memory) []*Host {
	answering := where(c.Hosts, (*Host).answers)
	if m.hasConverted || slices.ContainsFunc(answering, func(h *Host) bool { return h.hasOrphans() || h.hasWork() || c.mayConvert(h) }) {
		return answering
	}
	isNeeded, source := map[*Host]bool{}, first(answering, (*Host).isWhole)
	for _, h := range answering {
		if h.NeedsFilling() || c.isEmptied(h) || c.strangersOf(h) != nil {
			for _, each := range c.shardOf(h) {
				isNeeded[each], isNeeded[source] = true, true
			}
		}
	}
	return where(answering, func(h *Host) bool { return isNeeded[h] })
}

// Paths lists the Keeper nodes whose children the caller must read through this host. Call it after the close look.
func (c *Cluster) Paths(h *Host) (paths []string) {
	if !c.HasKeeper || !h.answers() || !h.IsClose {
		return nil
	}
	for _, r := range slices.Concat(c.recordsOf(h), c.strangersOf(h)) {
		paths = append(paths, r.path+"/replicas", r.node(), r.node()+"/parts")
	}
	return paths
}

// awaitEarlier waits until no statement of an earlier update is running, and each of the given hosts has had a close look.
func (c *Cluster) awaitEarlier(closer []*Host) Plan {
	if h := first(c.Hosts, func(h *Host) bool { return h.answers() && h.IsBusy }); h != nil {
		return wait("A statement of an earlier update is still running on %s", h.Name).or(0, "Its id in system.processes starts with %s.", catalog.Tag)
	}
	if h := first(closer, func(h *Host) bool { return !h.IsClose }); h != nil {
		return wait("The tables of %s have just changed", h.Name)
	}
	return Plan{}
}

// Next plans the next round of an update.
func (c *Cluster) Next(m *Memory) Plan {
	for _, phase := range []func(*Memory) Plan{
		func(m *Memory) Plan { return c.awaitEarlier(c.Closer(m)) }, c.refuseLosses, c.handOver, c.fill, c.awaitAll, c.forgetRemoved, c.remember,
	} {
		if p := phase(m); !p.IsDone() {
			return p
		}
	}
	return Plan{}
}

func (c *Cluster) awaitAll(m *Memory) (p Plan) {
	for _, h := range c.Hosts {
		if !h.answers() {
			o := plan.Unanswered(h.Name, h.Err, h.Serves)
			o.Remedy = cmp.Or(o.Remedy, "Get it running, and run pulumi up.")
			return Plan{WaitsFor: &o}
		}
		if m.hasConverted {
			p.add(c.catchUp(h, m))
		}
	}
	return p
}
