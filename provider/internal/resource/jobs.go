package resource

import (
	"cmp"
	"slices"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/contract"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/access"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/backup"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/bucket"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/claims"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/compare"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/convert"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/databases"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/drill"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/preflight"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/prune"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/restore"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/verify"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// runJob registers a Job that runs after some children. Pulumi waits longer than the Job's own deadline, so that the Job can say why it failed.
func runJob(children *child.Set, role string, job kube.Object, wait time.Duration, after ...pulumi.Resource) *child.Object {
	return children.Job(role, job, child.After(after...), child.Timeout(wait+2*lib.Margin))
}

// runPreflight is runJob for the first Job in an image. If that cannot be pulled, no Job can say so, and Pulumi's Kubernetes provider
// holds the reason back until the deadline. So the image is named once the Job has taken longer than a preflight does.
func runPreflight(children *child.Set, role string, job kube.Object, jobs lib.Builder, wait time.Duration, after ...pulumi.Resource) *child.Object {
	preflight, image := runJob(children, role, job, wait, after...), jobs.Target.Image
	if children.Marks.Secret.Touches(jobs.Reads()...) {
		image = rule.Hidden
	}
	children.SayIfSlow(preflight, 20*time.Second, "Waiting: the Job "+role+" has not ended after 20 s. Its pod may still be waiting for the image "+
		image+", a node or a Secret: kubectl describe pod says which.", after...)
	return preflight
}

// runAPIJob registers a Job after its ServiceAccount and its rights.
func runAPIJob(children *child.Set, role string, job lib.APIJob, options ...pulumi.ResourceOption) *child.Object {
	children.Provide(kube.JobAccount, children.Disposable(role, job.Account, options...).Name())
	rights := child.After(children.Object(role, job.Role, unprotected), children.Object(role, job.Binding, unprotected))
	return children.Job(role, job.Job, append(options, rights)...)
}

// preflightCluster returns the Jobs that must succeed before a server is touched.
func preflightCluster(c *spec.Cluster, guarded guard.Inputs, children *child.Set, installation kube.Object, namespace pulumi.Resource, store []pulumi.Resource) []pulumi.Resource {
	files, check := preflight.Job(c, children.Marks)
	children.Provide(kube.MountedFiles, children.Disposable("preflight", files, child.After(namespace)).Name())
	valid := checkPod(&c.Installation, children, "pod", installation, c.Storage.ClaimName, namespace, "pod", "overrides.installation")
	needs := []pulumi.Resource{namespace, valid}
	if c.HasIssuer() {
		needs = append(needs, children.Object("certificate", server.Certificate(c), child.After(namespace), child.Timeout(c.Timeout.Or(lib.ShortWait)), unprotected))
	}
	last := runPreflight(children, "preflight", check, lib.ForCluster(c, children.Marks), c.Wait(), needs...)
	children.Provide(kube.LastPreflight, last.Name())
	if len(c.Places()) > 0 {
		last = runJob(children, "bucket-preflight", bucket.Job(c, children.Marks), c.Wait(), append(store, last)...)
		children.Provide(kube.LastPreflight, last.Name())
	}
	// This comes after the preflight, so that it never records a Secret that the servers could not have used. Without TLS any name will do.
	certificate := children.Text(cmp.Or(contract.TargetOf(c).TLSSecret, names.Of(c).InternalSecret()), "tls.secretName", "name")
	children.Provide(kube.FormerTLSSecret, children.Former("former-certificate", certificate, child.After(last)))
	jobs := append([]pulumi.Resource{last}, store...)
	if k := c.ManagedKeeper(); k != nil {
		jobs = append(jobs, preflightKeeper(k, guarded, children, namespace)...)
	}
	if c.ReplicateTables && !c.Paused {
		jobs = append(jobs, runJob(children, "convert-preflight", convert.Preflight(c, children.Marks), c.Wait(), last))
	}
	return append(jobs, preflightVolumes(claims.OfServers(c, children.Marks), guarded, children, last))
}

// verifyCluster returns the Job that succeeds once every host has this revision in effect.
func verifyCluster(c *spec.Cluster, children *child.Set, applied *child.Object, revision *child.Revision, needs []pulumi.Resource) *child.Object {
	stamp := applied.Applied("taskID")
	children.Provide(kube.Applied, stamp)
	needs = append(slices.Clone(needs), applied)
	// If the installation has been applied again under the same taskID, this update is undoing a hand edit.
	stamps, isKnown := children.Await(pulumi.All(children.Pin("applied", revision.TaskID, stamp), stamp))
	if isKnown && stamps.([]any)[0] != stamps.([]any)[1] {
		needs = append(needs, children.Patch("nudge", server.ForceReconcile(c), pulumi.DeletedWith(applied), unprotected))
	}
	return runJob(children, "verify", verify.Job(c, children.Marks), c.Wait(), fillReplicas(c, children, needs)...)
}

// runLastJobs registers restore, databases, the comparison and backups after the verify Job. It returns the last children, and the Job
// after which the warnings can be read. Backups come last, so that none is taken of a half-filled cluster.
func runLastJobs(c *spec.Cluster, children *child.Set, last *child.Object) (steps []pulumi.Resource, compared *child.Object) {
	earlier := []any{last.Name()}
	run := func(isDue bool, role string, job func(*spec.Cluster, *rule.Marks) kube.Object) {
		if isDue && !c.Paused {
			last = runJob(children, role, job(c, children.Marks), c.Wait(), last)
			earlier = append(earlier, last.Name())
		}
	}
	run(children.Marks.Given.Has("replicateSqlUsers"), "access", access.Job)
	run(c.Restore != nil, "restore", restore.Job)
	run(children.Marks.Given.Has("databases"), "databases", databases.Job)
	children.Provide(kube.EarlierJobs, child.Sum(earlier...))
	run(compare.IsNeeded(c), "compare", compare.Job)
	if compared = last; c.Backup == nil {
		return []pulumi.Resource{last}, compared
	}
	run(c.Backup.RunID != nil, "backup-last", backup.AfterUpdate)
	run(c.Backup.RunID != nil, "prune", prune.Job)
	wanted := cmp.Or(c.Backup.Drill, &spec.Drill{})
	run(wanted.RunID != nil, "drill", drill.Job)
	if wanted.RunID != nil && !c.Paused {
		_, update := children.InPlace("drill-run", drill.LastRunConfigMap(c), child.After(last))
		steps = append(steps, update())
	}
	_, update := children.InPlace("backup", backup.RunningConfigMap(c), child.After(last))
	steps = append(steps, update())
	if wanted.Schedule != nil {
		steps = append(steps, children.Object("drill", drill.Schedule(c, children.Marks), child.After(last)))
	}
	if c.Backup.Schedule != nil {
		steps = append(steps, children.Object("backup", backup.Schedule(c, children.Marks), child.After(last)))
	}
	return steps, compared
}
