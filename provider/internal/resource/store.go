package resource

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// prepareStore registers what a pod needs to get into the bucket, and returns it with the role's ARN, if there is one.
func prepareStore(c *spec.Cluster, children *child.Set, namespace pulumi.Resource) (ready []pulumi.Resource, roleARN pulumi.StringOutput) {
	store := c.ObjectStore
	if store != nil && store.CreateBucket {
		ready = children.Bucket(store)
	}
	if !render.UsesRole(c) {
		return ready, children.Text("")
	}
	roleARN = children.Text(store.Auth.Role().RoleARN, "objectStore.auth.irsa.roleArn", "objectStore.auth.podIdentity.roleArn")
	if store.Auth.CreatesRole() {
		var policy pulumi.Resource
		roleARN, policy = children.Role(store, render.TrustPolicy(c), render.Policy(c))
		ready = append(ready, policy)
	}
	children.Provide(render.RoleARN, roleARN)
	account := render.StoreAccount(c)
	if identity := store.Auth.PodIdentity; identity != nil {
		ready = append(ready, children.PodIdentity(identity, account, roleARN))
	}
	return append(ready, children.Object("store", account, child.After(namespace))), roleARN
}

// backUpFirst returns the Job that must succeed before the servers change, or nil.
func backUpFirst(c *spec.Cluster, children *child.Set, preflights []pulumi.Resource) pulumi.Resource {
	if c.Backup == nil || c.Backup.RunID == nil {
		return nil
	}
	return children.Disposable("backup-first", render.BackupFirst(c, children.Marks), child.After(preflights...), jobTimeout(c.Wait()))
}

// recordRun follows the revision, which follows that Job.
func recordRun(c *spec.Cluster, children *child.Set, revision pulumi.Resource) {
	if c.Backup != nil && c.Backup.RunID != nil {
		_, update := children.InPlace("backup-run", render.RunRecord(c), child.After(revision))
		update()
	}
}

// fillAndBackUp follows the verify Job, so that no backup is taken of a cluster that is half filled. It returns its last steps.
func fillAndBackUp(c *spec.Cluster, children *child.Set, last pulumi.Resource) []pulumi.Resource {
	run := func(isDue bool, role string, job func(*spec.Cluster, *rule.Marks) render.Object) {
		if isDue && !c.Paused {
			last = children.Disposable(role, job(c, children.Marks), child.After(last), jobTimeout(c.Wait()))
		}
	}
	run(c.Restore != nil, "restore", render.Restore)
	run(children.Marks.Given.Has("databases"), "databases", render.Databases)
	if c.Backup == nil {
		return []pulumi.Resource{last}
	}
	run(c.Backup.RunID != nil, "backup-last", render.BackupLast)
	_, updateRecord := children.InPlace("backup", render.BackupRecord(c), child.After(last))
	steps := []pulumi.Resource{updateRecord()}
	if c.Backup.Schedule != nil {
		steps = append(steps, children.Object("backup", render.BackupSchedule(c, children.Marks), child.After(last)))
	}
	return steps
}
