package child

import (
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/internals"
)

// SayIfSlow shows a line beside the component for as long as a child takes more than patience. The time counts from when those in after exist.
func (s *Set) SayIfSlow(slow pulumi.Resource, patience time.Duration, line string, after ...pulumi.Resource) {
	if s.Preview() || s.err != nil {
		return
	}
	// A child's failure reaches the user through the child, and a line that is lost does no harm.
	await := func(r pulumi.Resource) { _, _ = internals.UnsafeAwaitOutput(s.ctx.Context(), r.URN()) }
	status := &pulumi.LogArgs{Resource: s.parent, Ephemeral: true}
	go func() {
		for _, earlier := range after {
			if earlier != nil {
				await(earlier)
			}
		}
		timer := time.AfterFunc(patience, func() { _ = s.ctx.Log.Warn(line, status) })
		if await(slow); !timer.Stop() {
			_ = s.ctx.Log.Info("", status)
		}
	}()
}
