package resource

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/rehearse"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
)

// rehearsalLimit leaves time for a new node, and for many tables over a slow link. It does not grow with the hosts, as one pod does the work.
const rehearsalLimit = 20 * time.Minute

// rehearseUpgrade registers the Step that has the new image load the live definitions. reads are the inputs of the preflight.
func rehearseUpgrade(c *spec.Cluster, children *child.Set, checked child.Job, reads []rule.Path) *child.Step {
	task := step.Rehearse{
		Cluster: c.Name, Image: c.Image.Reference(c.Version), Series: c.Version.Series().String(), Compatibility: server.Compatibility(c),
		Job: kube.JobName, RerunOn: kube.RehearsalDue,
	}
	for _, token := range c.AllowChanges {
		if strings.HasPrefix(token, rehearse.TokenPrefix) {
			task.Tokens = append(task.Tokens, token)
		}
	}
	// An update can stop after a rehearsal has passed, and the tables may change before the next update. So every update rehearses until
	// the new image has been applied.
	isDue := false
	if _, err := children.Look(lookLimit, []rule.Path{"name", "version", "image", "rollbackTo", "profiles", "overrides.installation.spec.configuration.profiles"}, func(ctx context.Context, r *step.Run) (err error) {
		isDue, err = task.IsDue(ctx, r.Kube)
		return err
	}); err != nil {
		// The installation could not be read, so run the Step to be safe. It retries, and reports the error if that persists.
		isDue = !children.Preview()
	}
	children.Provide(kube.RehearsalDue, children.Latest("rehearsal-due", isDue))
	children.Provide(kube.JobName, checked.Name)
	return children.Step("rehearse", rule.Derive[step.Task](task, slices.Concat(reads, []rule.Path{"allowChanges"})...),
		child.After(checked.Step), child.Timeout(c.Timeout.Or(rehearsalLimit)))
}
