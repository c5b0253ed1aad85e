package resource

import (
	"slices"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/bucket"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/preflight"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
)

// runJob registers a Job that runs after some children. The wait outlasts the Job's own deadline, so that the Job can say why it failed.
func runJob(children *child.Set, role string, job kube.Object, wait time.Duration, after ...pulumi.Resource) child.Job {
	return children.Job(step.Job{Role: role}, job, wait+2*lib.Margin, after...)
}

// preflightCluster returns the children that must succeed before a server is touched.
func preflightCluster(c *spec.Cluster, children *child.Set, installation kube.Object, reach pulumi.Resource, store []pulumi.Resource) []pulumi.Resource {
	files, check := preflight.Job(c, children.Marks)
	children.Provide(kube.MountedFiles, children.Disposable("preflight", files, child.After(reach)).Name())
	valid := checkPod(&c.Installation, children, "pod", installation, c.Storage.ClaimName, reach, "pod", "overrides.installation")
	needs := []pulumi.Resource{reach, valid}
	if c.HasIssuer() {
		needs = append(needs, children.Object("certificate", server.Certificate(c), child.After(reach), child.Timeout(c.Timeout.Or(lib.ShortWait)), unprotected))
	}
	prechecked := children.Step("precheck", precheckTask(c, check.Reads()), child.After(needs...), child.Timeout(c.Timeout.Or(lib.ShortWait)))
	last := runJob(children, "preflight", check, c.Wait(), prechecked)
	children.Provide(kube.LastPreflight, last.Name)
	rehearsed := rehearseUpgrade(c, children, last, check.Reads())
	if len(c.Places()) > 0 {
		last = runJob(children, "bucket-preflight", bucket.Job(c, children.Marks), c.Wait(), append(store, last.Step)...)
		children.Provide(kube.LastPreflight, last.Name)
	}
	jobs := append([]pulumi.Resource{last.Step, rehearsed}, store...)
	if k := c.ManagedKeeper(); k != nil {
		jobs = append(jobs, preflightKeeper(k, children, reach))
	}
	return jobs
}

// precheckTask returns a task that runs again whenever the configuration changes, as a Secret or another stack may have changed too. reads
// are the inputs of the preflight.
func precheckTask(c *spec.Cluster, reads []rule.Path) rule.Derived[step.Task] {
	task := step.Precheck{Names: plan.Names{Cluster: c.Name, Adopts: c.AdoptExisting}, RerunOn: []string{kube.MountedFiles, server.ConfigDigest(c)}}
	for _, a := range c.Accounts() {
		task.Users = append(task.Users, a.Name)
	}
	if c.TLS != nil {
		task.TLS = &plan.WantedCertificate{Secret: c.TLS.SecretName, IsIssued: c.HasIssuer()}
		if c.RequiresTLS() && c.Hosts() > 1 {
			task.TLS.Hosts = names.Hosts(c)
		}
	}
	return rule.Derive[step.Task](task, slices.Concat(reads, layoutInputs, []rule.Path{"adoptExisting"})...)
}

// fillCluster registers the Steps that give the servers their contents: SQL users, a restore, the databases, rights and log retention. They
// come after the Steps in last. It returns last with the new Steps added, and the restore's Step or nil.
func fillCluster(c *spec.Cluster, children *child.Set, last ...*child.Step) (_ []*child.Step, restored *child.Step) {
	if c.Paused {
		return last, nil
	}
	if c.ReplicateSQLUsers || children.Marks.Given.Has("replicateSqlUsers") {
		last = append(last, moveUsers(c, children, asResources(last)...))
	}
	if c.Restore != nil {
		restored = children.Step("restore", restoreTask(c), child.After(asResources(last)...), child.Timeout(c.Wait()))
		last = append(last, restored)
	}
	if children.Marks.Given.Has("databases") {
		last = append(last, children.Step("databases", databasesTask(c), child.After(asResources(last)...), child.Timeout(c.Wait())))
	}
	after, limit := child.After(asResources(last)...), child.Timeout(c.Wait())
	children.Provide(kube.EarlierSteps, outcomeOf(restored))
	return append(last, children.Step("rights", rightsTask(c), after, limit), children.Step("logs", logsTask(c), after, limit)), restored
}

// outcomeOf returns a digest of the restore's notes. It changes when a restore has run or has taken over, so that later Steps run again.
func outcomeOf(restored *child.Step) pulumi.StringOutput {
	if restored == nil {
		return child.Sum()
	}
	return child.Sum(restored.Notes)
}

// grantEngines returns the Step that grants table engines to the users made by SQL, or nil. The servers require those grants as soon as
// they have restarted, so this Step comes before any that may be slow or fail.
func grantEngines(c *spec.Cluster, children *child.Set, verified *child.Step) *child.Step {
	// A version with no such grants has the Step too, as a preview may not know the version.
	if c.Hosts() == 1 || c.Paused {
		return nil
	}
	task := step.Rights{Layout: serversLayout(c), IsSecure: c.RequiresTLS(), GrantsEngines: c.GrantsEngines(), KeepsUsers: c.ReplicateSQLUsers}
	return children.Step("engines", rule.Derive[step.Task](task, rightsInputs...), child.After(verified), child.Timeout(c.Wait()))
}

var rightsInputs = slices.Concat(layoutInputs, spec.EngineInputs, []rule.Path{"tls", "replicateSqlUsers"})

func rightsTask(c *spec.Cluster) rule.Derived[step.Task] {
	return rule.Derive[step.Task](step.Rights{
		Layout: serversLayout(c), IsSecure: c.RequiresTLS(), GrantsEngines: c.GrantsEngines(), WithholdsEngines: c.WithholdsUnreplicatedEngines(),
		KeepsUsers: c.ReplicateSQLUsers, RerunOn: []string{kube.TaskID, kube.Applied, kube.EarlierSteps},
	}, rightsInputs...)
}

func logsTask(c *spec.Cluster) rule.Derived[step.Task] {
	task := step.Logs{Layout: serversLayout(c), IsSecure: c.RequiresTLS()}
	task.TTLs, task.Off = server.LogRetention(c)
	return rule.Derive[step.Task](task, append([]rule.Path{"systemLogs", "version", "tls"}, layoutInputs...)...)
}

func databasesTask(c *spec.Cluster) rule.Derived[step.Task] {
	task := step.Databases{Layout: serversLayout(c), IsSecure: c.RequiresTLS(), Root: names.Of(c).DatabasesPath(), RerunOn: []string{kube.Applied}}
	for _, d := range c.Databases {
		task.Databases = append(task.Databases, plan.Database{Name: d.Name, Engine: string(*d.Engine)})
	}
	return rule.Derive[step.Task](task, append([]rule.Path{"databases", "tls"}, layoutInputs...)...)
}

func asResources(steps []*child.Step) (resources []pulumi.Resource) {
	for _, s := range steps {
		resources = append(resources, s)
	}
	return resources
}
