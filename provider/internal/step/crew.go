package step

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
)

// crew is the Steps of one component, in one run of Pulumi. Some of them wait in parallel, and Pulumi does not end an update until all have
// returned. So the first Step that fails cancels the others.
type crew struct {
	failed context.Context
	fail   context.CancelCauseFunc
	// mendedAt is when a Step last worked on a host's tables.
	mendedAt atomic.Pointer[time.Time]
}

var crews sync.Map

func crewOf(witness live.Witness) *crew {
	made := &crew{}
	made.failed, made.fail = context.WithCancelCause(context.Background())
	shared, _ := crews.LoadOrStore(witness, made)
	return shared.(*crew)
}

// stoppedBy is the cause with which a Step is cancelled. It holds the name of the Step that failed.
type stoppedBy string

func (s stoppedBy) Error() string { return string(s) + " has failed" }

func (c *crew) work(ctx context.Context, name string, r *Run, task Task) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(errors.New("the step has ended"))
	stop := context.AfterFunc(c.failed, func() { cancel(context.Cause(c.failed)) })
	defer stop()
	r.crew = c
	err := Apply(ctx, task, r)
	if err != nil {
		c.fail(stoppedBy(name))
	}
	return err
}

func (r *Run) markMending() {
	if r.crew == nil {
		r.crew = &crew{}
	}
	r.crew.mendedAt.Store(new(time.Now()))
}

// isMending says whether a Step has worked on a host's tables in the last two minutes. The operator can take that long to
// notice that a filled host is ready.
func (r *Run) isMending() bool {
	return r.crew != nil && r.crew.mendedAt.Load() != nil && time.Since(*r.crew.mendedAt.Load()) < 2*time.Minute
}
