package step

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
)

// crew is the Steps of one component, in one run of Pulumi. Some wait side by side, and Pulumi does not end an update until all have returned.
// So the first that fails stops the others.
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

// stoppedBy is why a Step has stopped waiting. It is the name of the one that failed.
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

// isMending stays set for as long as the operator may take to go on with a host that has been filled.
func (r *Run) isMending() bool {
	return r.crew != nil && r.crew.mendedAt.Load() != nil && time.Since(*r.crew.mendedAt.Load()) < 2*time.Minute
}
