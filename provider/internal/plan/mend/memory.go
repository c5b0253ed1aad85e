package mend

import (
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
)

// Memory holds what one run has learnt and cannot read back from the cluster. It is not stored. Without it, the next run only repeats some work.
type Memory struct {
	// seed makes the UUIDs of this run differ from those of any other.
	seed string
	// done has the key of each action that has succeeded, and failed that of each whose last try has not.
	done   map[string]bool
	failed map[string]failure
	// made counts the successful creates. A failed create is tried again when this grows, as it may have needed one of those objects.
	made int
	// at has the time at which each wait began, by the host's clock. See since.
	at      map[string]int64
	awaited map[[2]string]*backlog
	// setbacks counts the failures of each turn, and givenUp has the reason why one was ended.
	setbacks     map[string]int
	givenUp      map[string]*plan.Obstacle
	linked       map[string]map[string]bool
	hasConverted bool
	// lost has the views and the like that could not be made again.
	lost map[string]bool
}

type failure struct {
	err error
	// after is Memory.made at the time.
	after int
}

// backlog is what a table still had to fetch from its replicas when it was first seen. Later inserts are not waited for, as they replicate normally.
type backlog struct {
	parts []catalog.Part
	queue []string
}

// NewMemory needs a seed that no earlier run has had.
func NewMemory(seed string) *Memory {
	return &Memory{
		seed: seed, done: map[string]bool{}, failed: map[string]failure{}, at: map[string]int64{}, awaited: map[[2]string]*backlog{},
		setbacks: map[string]int{}, givenUp: map[string]*plan.Obstacle{}, linked: map[string]map[string]bool{}, lost: map[string]bool{},
	}
}

const mostSetbacks = 3

// Tell records how an action has ended. For a failure it returns the obstacle to report, or nil if the next plan handles the failure.
func (m *Memory) Tell(a Action, err error) *plan.Obstacle {
	if err == nil {
		delete(m.failed, a.key)
		m.done[a.key] = true
		if a.Verb == Create {
			m.made++
		}
		for _, partition := range a.linked {
			m.linkedIn(a.turn)[partition] = true
		}
		return nil
	}
	m.failed[a.key] = failure{err, m.made}
	if a.IsAttempt {
		return nil
	}
	o := &plan.Obstacle{What: fmt.Sprintf("Could not %s on %s", a.What, a.Host), Err: err, Patience: shortPatience, Remedy: "Fix that, and run pulumi up."}
	if code := codeOf(err); code == noKeeper || code == keeperError {
		o.What, o.Patience, o.Remedy = a.Host+" cannot reach Keeper", 0, "Check that both run, or raise timeout."
	} else if m.setbacks[a.turn]++; a.turn != "" && m.setbacks[a.turn] == mostSetbacks {
		m.givenUp[a.turn] = o
	}
	return o
}

// ClickHouse's error codes. noKeeper means that the server was started without a Keeper, and keeperError that it cannot use its Keeper.
// fileExists means that the metadata file of a new database is already there.
const (
	noKeeper    = 225
	fileExists  = 521
	keeperError = 999
)

func codeOf(err error) int {
	if reported, isServers := errors.AsType[*live.ServerError](err); isServers {
		return reported.Code
	}
	return 0
}

func (m *Memory) linkedIn(turn string) map[string]bool {
	if m.linked[turn] == nil {
		m.linked[turn] = map[string]bool{}
	}
	return m.linked[turn]
}

// since returns the seconds since it was first called for this host and purpose, by the host's clock.
func (m *Memory) since(h *Host, what string) int64 {
	if m.at[h.Name+what] == 0 {
		m.at[h.Name+what] = h.Now
	}
	return h.Now - m.at[h.Name+what]
}

func digest(values ...any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%#v", values)))
}

// uuid is the same for the same purpose, throughout a run.
func (m *Memory) uuid(purpose ...any) string {
	hex := digest(m.seed, purpose)
	return hex[:8] + "-" + hex[8:12] + "-4" + hex[13:16] + "-8" + hex[17:20] + "-" + hex[20:32]
}
