package model

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Kind is what a Step does.
type Kind string

// The kinds. Wait lets some minutes pass, and Neglect so many inserts that Keeper gives up on a host that is down.
const (
	Insert     Kind = "insert"
	Merge      Kind = "merge"
	Lag        Kind = "lag"
	CatchUp    Kind = "catch up"
	Stop       Kind = "stop"
	Start      Kind = "start"
	LoseVolume Kind = "lose the volume"
	LoseKeeper Kind = "lose Keeper"
	Wait       Kind = "wait"
	Neglect    Kind = "neglect"
	Resize     Kind = "set replicas"
	Convert    Kind = "set replicateTables"
	Up         Kind = "up"
)

// Step is one edit, fault, insert or update.
type Step struct {
	Kind  Kind
	Host  string
	Table catalog.Table
	// Number is the value of a row, the number of replicas, or that of the actions after which an update is killed.
	Number int
}

func (s Step) String() string { return fmt.Sprint(s.Kind, " ", s.Host, " ", s.Table, " ", s.Number) }

var weighted = slices.Concat(slices.Repeat([]Kind{Insert}, 14), slices.Repeat([]Kind{Up}, 4), []Kind{
	Merge, Merge, Lag, Lag, CatchUp, Stop, Stop, Start, LoseVolume, LoseKeeper, Wait, Neglect, Resize, Convert,
})

// Draw returns a step that can happen now, of none of some kinds.
func (c *Cluster) Draw(random *rand.Rand, except ...Kind) Step {
	for {
		running := c.Running()
		s := Step{Kind: weighted[random.IntN(len(weighted))], Host: running[random.IntN(len(running))], Table: Tables[random.IntN(len(Tables))]}
		switch s.Kind {
		case Insert:
			// Half of the rows have one of two values, so many parts are alike.
			s.Number = []int{random.IntN(2), 2 + random.IntN(1e6)}[random.IntN(2)]
		case Resize:
			s.Number = 1 + random.IntN(MostReplicas)
		case Up:
			s.Number = random.IntN(2) * (1 + random.IntN(1+random.IntN(60)))
		}
		if !slices.Contains(except, s.Kind) && c.allows(s) {
			return s
		}
	}
}

func (c *Cluster) allows(s Step) bool {
	h := c.hosts[s.Host]
	switch t := h.tables[s.Table]; s.Kind {
	case Insert:
		fence := catalog.Held{}
		if t != nil {
			fence.Fence = c.fenceOf(t)
		}
		// Rows in a plain table on two replicas are for a person to join, so only the first takes any.
		isSplit := t != nil && t.def.Path == "" && slices.ContainsFunc(c.all, func(peer *host) bool {
			theirs := peer.tables[s.Table]
			return peer != h && peer.shard == h.shard && (peer.name < h.name || theirs != nil && (theirs.def.Path != "" || len(theirs.active()) > 0))
		})
		return h.isUp && !h.isClosed && h.state == catalog.Whole && c.isWritable(t) && fence.FencedUntil() < c.now && !isSplit
	case Merge, Lag, CatchUp, Stop:
		return h.isUp
	case Start, Neglect:
		return !h.isUp && h.volume != ""
	}
	return true
}

// Take takes a step of any kind but Up.
func (c *Cluster) Take(s Step) {
	c.Trace = append(c.Trace, s.String())
	switch h := c.hosts[s.Host]; s.Kind {
	case Insert:
		c.insert(h.tables[s.Table], fmt.Sprint(s.Number%2), 0, []Row{{c.draw(), s.Number}})
	case Merge:
		for _, t := range h.sorted() {
			if t.def.Name != "" {
				c.merge(t, "0")
				c.merge(t, "1")
			}
		}
	case Lag, CatchUp:
		for _, t := range h.tables {
			t.lags = s.Kind == Lag
		}
	case Stop:
		h.isUp = false
	case Start:
		c.start(h)
	case LoseVolume:
		*h = host{name: h.name, shard: h.shard}
	case LoseKeeper:
		c.keeper, c.treeMadeAt = map[string]*node{}, int64(c.draw())
	case Wait:
		c.now += 600
		for _, each := range c.all {
			for _, t := range each.tables {
				t.parts = t.active()
			}
		}
	case Neglect:
		c.neglect(h)
	case Resize:
		c.Replicas = s.Number
	case Convert:
		c.Converts = !c.Converts
	}
	c.settle()
}

// neglect marks a host as lost in each table of which another replica runs.
func (c *Cluster) neglect(h *host) {
	for _, t := range h.tables {
		if own := c.recordOf(t); own != nil && t.def.Name != "" && slices.ContainsFunc(c.all, func(peer *host) bool {
			theirs := peer.tables[t.def.Table]
			return peer.isUp && theirs != nil && theirs.def.Path == t.def.Path && c.isWritable(theirs)
		}) {
			own.isLost = true
		}
	}
}

var (
	tokenRemedy  = regexp.MustCompile(`add allowChanges: \["(.*?)"\]`)
	silentHost   = regexp.MustCompile(`(chi-\S+) does not answer`)
	awaitedParts = regexp.MustCompile(`has yet to fetch|replicas: only \S+ has \S+/`)
	goingBack    = regexp.MustCompile(`Set replicas (back|to \d)|replicas: only \S+ has the table`)
)

// Remedy reads the message of a red update, and returns the steps or the token that it asks for. Both are empty if it asks for nothing.
// Where it offers a choice, takesToken makes that.
func (c *Cluster) Remedy(message string, takesToken bool) (steps []Step, token string) {
	offered := tokenRemedy.FindStringSubmatch(message)
	switch silent := silentHost.FindStringSubmatch(message); {
	case silent != nil && (offered == nil || !takesToken):
		return []Step{{Kind: Start, Host: silent[1]}}, ""
	case goingBack.MatchString(message) && (offered == nil || !takesToken) && c.Replicas < MostReplicas:
		return []Step{{Kind: Resize, Number: max(c.running, c.Replicas+1)}}, ""
	case offered != nil:
		return nil, offered[1]
	case awaitedParts.MatchString(message):
		for _, h := range c.inLayout(c.running) {
			if h.isUp {
				steps = append(steps, Step{Kind: CatchUp, Host: h.name})
			} else if h.volume != "" {
				steps = append(steps, Step{Kind: Start, Host: h.name})
			}
		}
	}
	return steps, ""
}

// Story draws some steps from a seed, and follows the remedy of each red update. It returns the first promise that is broken.
func Story(seed uint64, steps int) error {
	random := rand.New(rand.NewPCG(seed, 24))
	c := New(1+random.IntN(4)/3, 1+random.IntN(MostReplicas))
	// Clients write during an update too.
	c.Meanwhile = func() {
		if random.IntN(4) == 0 {
			if s := c.Draw(random); s.Kind == Insert || s.Kind == Merge {
				c.Take(s)
			}
		}
	}
	maySetAside := false
	for i := range steps {
		s := c.Draw(random)
		if i == steps-1 {
			s = Step{Kind: Up}
		}
		// A replica that comes back, or that Keeper has given up on, may have rows that the cluster has since gone on without.
		if maySetAside = maySetAside || s.Kind == Neglect || c.Replicas < c.running; s.Kind != Up {
			c.Take(s)
			continue
		}
		if err := c.mend(s.Number, random, &maySetAside); err != nil {
			return fmt.Errorf("seed %d: %w, after:\n%s", seed, err, strings.Join(c.Trace[:min(len(c.Trace), 600)], "\n"))
		}
	}
	return nil
}

func (c *Cluster) mend(killAfter int, random *rand.Rand, maySetAside *bool) error {
	const mostRemedies = 15
	for range mostRemedies {
		c.Trace = append(c.Trace, "up")
		err := c.Up(killAfter)
		if c.fault != nil || errors.Is(err, ErrKilled) {
			return c.fault
		}
		if err == nil {
			// A host that lags gets its rows by itself.
			for _, name := range c.Running() {
				c.Take(Step{Kind: CatchUp, Host: name})
			}
			// Tokens for a removal would also give up the rows of the next.
			c.Allowed = nil
			return c.Check(*maySetAside)
		}
		c.Trace = append(c.Trace, "  red: "+err.Error())
		steps, token := c.Remedy(err.Error(), random.IntN(2) == 0)
		if steps == nil && token == "" {
			return fmt.Errorf("it has no remedy: %w", err)
		}
		for _, s := range steps {
			c.Take(s)
		}
		if token != "" {
			c.Allowed, *maySetAside = append(c.Allowed, token), *maySetAside || strings.Contains(err.Error(), spec.AsideDatabase) || strings.HasPrefix(token, "rows:")
		}
	}
	return errors.New("the remedies do not end")
}
