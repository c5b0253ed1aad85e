package step

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/mend"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/sqltext"
)

// changer carries out the plans of one run, under the Lease.
type changer struct {
	*Run
	lease  *lease
	memory *mend.Memory
	// lookedAt is when the hosts began to be read for the next plan. The plan is valid only if the Lease has been held since then.
	lookedAt time.Time
	// last is the previous round's actions as JSON, to detect a round that repeats them.
	last string
}

func (r *Run) startChanges(ctx context.Context, cluster string) (_ *changer, end func()) {
	held, release := keepLease(ctx, r.Kube, cluster)
	return &changer{Run: r, lease: held, memory: mend.NewMemory(rand.Text())}, release
}

// begin takes the Lease, and must be called before each reading of the hosts. It returns an obstacle while another update holds the Lease.
func (c *changer) begin(ctx context.Context, installation *catalog.Installation) (*plan.Obstacle, error) {
	o, err := c.lease.take(ctx, installation)
	c.lookedAt = time.Now()
	return o, err
}

var errNoLease = errors.New("this update could not renew its Lease in time")

// send runs one statement, unless the Lease may have been lost. The query id starts with catalog.Tag, so that a later update can find the
// statement if this one is killed.
func (c *changer) send(ctx context.Context, host string, statement live.Query) error {
	if !c.lease.isHeld(c.lookedAt) {
		return errNoLease
	}
	settings := map[string]string{"query_id": catalog.Tag + rand.Text()}
	maps.Copy(settings, statement.Settings)
	statement.Settings = settings
	return c.servers.Host(host).Exec(ctx, statement)
}

// carryOut runs a plan's actions, in order on each host and on all hosts at once. It returns what the loop should wait for, if anything.
func (c *changer) carryOut(ctx context.Context, p mend.Plan) (plan.Plan, error) {
	if !p.Changes() {
		c.last = ""
		return plan.Plan{WaitsFor: p.WaitsFor}, nil
	}
	if at := slices.IndexFunc(p.Actions, mend.Action.LacksProof); at >= 0 {
		return plan.Plan{WaitsFor: &plan.Obstacle{
			What: fmt.Sprintf("Will not %s on %s, which may hold the only copy of some rows", p.Actions[at].What, p.Actions[at].Host), IsFinal: true,
			Remedy: "This is a fault of the package, so please report it.",
		}}, nil
	}
	if err := c.lease.record(ctx, p.Volumes, p.Warnings); err != nil {
		return plan.Plan{}, err
	}
	byHost := map[string][]mend.Action{}
	for _, action := range p.Actions {
		byHost[action.Host] = append(byHost[action.Host], action)
	}
	var mutex sync.Mutex
	var failed *plan.Obstacle
	catalog.Each(slices.Collect(maps.Keys(byHost)), func(host string) (any, error) {
		for _, action := range byHost[host] {
			err := c.perform(ctx, action)
			mutex.Lock()
			o := c.memory.Tell(action, err)
			if o != nil {
				failed = o
			}
			if mutex.Unlock(); o != nil {
				break
			}
		}
		return nil, nil
	})
	// Actions that have no effect must not be repeated in a tight loop, or forever. So each round is compared with the last.
	round, next := asJSON(p.Actions), &plan.Obstacle{What: "Recording the volumes"}
	if len(p.Actions) > 0 {
		next.What = fmt.Sprintf("The next step is to %s on %s", p.Actions[0].What, p.Actions[0].Host)
	}
	switch {
	case failed != nil:
		next = failed
	case round != c.last:
		next.IsUnderWay = true
	case p.WaitsFor != nil:
		next = p.WaitsFor
	default:
		next.Patience, next.Remedy = 2*time.Minute, "That has had no effect so far. The server's log may say why."
	}
	c.last = round
	return plan.Plan{WaitsFor: next}, nil
}

// shiftScript reads pairs of paths, and renames each folder. It fails if the target exists, as mv would move the folder inside it.
const shiftScript = `while read -r from && read -r to; do [ ! -e "$to" ] && mkdir -p "${to%/*}" && mv "$from" "$to" || exit; done`

// mayHoldSecret matches a statement that may contain a password. A server may quote the statement in its error.
var mayHoldSecret = regexp.MustCompile(`(?i)password|secret|crypt|identified|\bkey\b|ENGINE = (S3|Azure|MySQL|Postgre|Mongo|Redis|URL|.DBC|Iceberg|Delta)`)

func (c *changer) perform(ctx context.Context, a mend.Action) (err error) {
	switch a.Verb {
	case mend.Shift:
		// ClickHouse has no SQL to rename a detached part, so this uses a shell in the pod.
		input := ""
		for _, folder := range a.Parts {
			input += path.Clean(folder) + "\n"
		}
		if _, err := c.Kube.Exec(ctx, catalog.PodOf(a.Host), spec.ServerContainer, input, "sh", "-c", shiftScript); err != nil {
			return fmt.Errorf("that takes the right to create pods/exec: %w", err)
		}
	case mend.Close:
		err = c.Kube.Patch(ctx, live.Pods, catalog.PodOf(a.Host), tree{"metadata": tree{"annotations": tree{retiredKey: "true"}}})
	}
	for _, statement := range a.Statements {
		if err == nil {
			err = c.send(ctx, a.Host, statement)
		}
	}
	if err == nil && a.Verb == mend.Restart {
		return c.Kube.Delete(ctx, live.Pods, catalog.PodOf(a.Host), types.UID(a.Pod))
	}
	if a.Verb == mend.Create {
		return hideLiterals(err, a.Statements[0].Text)
	}
	return err
}

// hideLiterals removes a statement's string literals from the server's error, if the statement may contain a password.
func hideLiterals(err error, statement string) error {
	if reported, isServers := errors.AsType[*live.ServerError](err); isServers && mayHoldSecret.MatchString(statement) {
		reported.Message = sqltext.WithoutStrings(reported.Message, statement)
	}
	return err
}
