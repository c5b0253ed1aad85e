package resource

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/contract"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/keeper"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
)

// update holds the children of a cluster that one phase of its construction hands to the next.
type update struct {
	c            *spec.Cluster
	children     *child.Set
	adoptsKeeper bool
	store        []pulumi.Resource
	roleARN      pulumi.StringOutput

	// pass sets these.
	revision     *child.Revision
	backedUp     *child.Step
	keeperDigest pulumi.StringOutput

	// apply sets these. Those that the cluster does not have are nil.
	secrets           pulumi.Input
	serving, verified *child.Step
	// applied changes when an update undoes a hand edit.
	applied pulumi.StringOutput
}

// pass registers everything that can stop an update before a server is touched: the preflights, the review, the backup
// for a new runId, and the guard.
func (u *update) pass(usersDigest pulumi.StringOutput, reach pulumi.Resource) (err error) {
	c, children := u.c, u.children
	// The revision's digest depends on the inputs alone, so render with an empty history. apply renders again with the
	// history that the revision returns.
	installation, guarded := server.Installation(c, guard.History{}), guard.ForCluster(c)
	guarded.Pod = rule.Derive(server.PodDigest(c), installation.Reads()...)
	reconcileID := child.Input(children, rule.Derived[string]{Value: c.ReconcileID, Reads: []rule.Path{"reconcileId"}})
	managed, reads := c.ManagedKeeper(), append(installation.Reads(), "databases", "networkPolicy.enabled")
	var members rule.Derived[string]
	if managed != nil {
		members = kube.Digest(keeper.Installation(managed))
		reads = append(reads, members.Reads...)
	}
	preflights := preflightCluster(c, children, installation, reach, u.store)
	forecast, verdict, err := review(children, guarded, preflights, reads, func() step.Review {
		edits := step.Review{Servers: editOf(&c.Installation, installation, wantedServers(c).Value, guard.ServersClassFact, "podResources")}
		edits.Defaults, edits.Tables = defaultsOf(c, children), tablesOf(c)
		edits.Volumes, edits.KeeperMove = volumesTask(c, edits.Servers.Next), keeperMoveTask(c, edits.Servers.Next)
		if managed != nil {
			edits.Keeper = keeperEdit(managed)
		}
		return edits
	})
	if err != nil {
		return err
	}
	if u.keeperDigest = child.Sum(); managed != nil {
		u.keeperDigest = child.Sum(child.Input(children, members), reconcileID, children.Latest("keeper-repair", verdict.RepairsKeeper))
	}
	// A repair makes a new revision too, so that the operator recreates what is missing and every Step runs.
	repair := children.Latest("repair", verdict.Forecast.IsDue(), children.Succeeding("former-certificate"))
	digest := child.Sum(child.Input(children, kube.Digest(installation)), u.keeperDigest, usersDigest, u.roleARN, reconcileID, repair)
	guarded.StartsAll = verdict.StartsAll
	u.backedUp = backUpFirst(c, children, preflights)
	if u.revision, err = children.Revision("revision", digest, guarded, child.After(append(preflights, u.backedUp)...)); err != nil {
		return err
	}
	foretell(children, u.revision, forecast)
	children.Provide(kube.TaskID, u.revision.TaskID)
	saveRunID(c, children, u.revision)
	return nil
}

// apply registers the installations, and the Steps that end once every host has the revision in effect.
func (u *update) apply() error {
	c, children, revision := u.c, u.children, u.revision
	history := children.History(revision)
	// Register this Secret first. A second resource with the same name has other passwords and fails on it, before it
	// can take over any other object.
	internal := children.Object("internal", server.InternalSecret(c), child.After(revision))
	policies := restrictNetwork(c, children, internal)
	moved := move(c, children, append(slices.Clone(policies), internal)...)
	policies = append(policies, moved, logInToKeeper(c, children, moved))
	secrets, publishers := u.createSecrets(internal)
	retired := retireReplicas(c, children, history, moved)
	keeperIsThere, serving, err := startOwnKeeper(c, children, u.keeperDigest, history, u.adoptsKeeper, append(slices.Clone(policies), revision, retired)...)
	if err != nil {
		return err
	}
	purge := emptyBucketOnDestroy(c, children, append(slices.Clone(u.store), revision)...)
	if err := u.refuseLateRows(history, retired, keeperIsThere); err != nil {
		return err
	}

	installation, wanted, limit := server.Installation(c, history), wantedServers(c), child.Timeout(c.Wait())
	// The spec is secret, because Kubernetes returns it with the password hashes of other stacks' users.
	applied := children.Object("installation", installation, child.After(slices.Concat(secrets, policies, []pulumi.Resource{retired, keeperIsThere, purge})...), limit,
		children.Adopting(c.AdoptExisting, installation), pulumi.AdditionalSecretOutputs([]string{"spec"}))
	needs := []pulumi.Resource{applied, hold(children, "held", applied, step.Held{Name: c.Name}), u.nudge(applied), serving}

	// The old passwords stop working at this Step. So the connection Secrets are updated straight after it, even if a later Step fails.
	logins := children.Step("logins", rule.Derive[step.Task](
		step.Logins{Wanted: wanted.Value, UsersDigest: kube.UsersDigest, IsSecure: c.RequiresTLS(), IsFirst: history.IsFirst}, wanted.Reads...), child.After(needs...), limit)
	for _, publish := range publishers {
		publish(logins)
	}
	mended := mendTables(c, children, history.IsFirst, needs...)
	u.serving = serving
	u.verified = children.Step("verify", rule.Derive[step.Task](verifyTask(c, wanted.Value), wanted.Reads...), child.After(logins, mended), limit)
	if c.ManagedKeeper() != nil && c.Paused {
		// Keeper is stopped last, because the servers need it until they have stopped.
		_, u.serving, err = applyOwnKeeper(c, children, u.keeperDigest, nil, u.adoptsKeeper, u.verified)
	}
	return err
}

// refuseLateRows checks that the shards to be removed are still empty, as late as possible before the installation changes.
func (u *update) refuseLateRows(history guard.History, earlier ...pulumi.Resource) error {
	if u.children.Preview() || history.IsFirst {
		return nil
	}
	u.children.AwaitAll(earlier...)
	_, err := u.children.Look(lookLimit, append([]rule.Path{"databases"}, layoutInputs...), func(ctx context.Context, r *step.Run) error {
		return step.RefuseLateRows(ctx, r, serversLayout(u.c), u.c.AllowChanges)
	})
	return err
}

// createSecrets returns the Secrets that must exist before the servers change, and the functions that update the users' connection Secrets.
func (u *update) createSecrets(internal pulumi.Resource) (made []pulumi.Resource, publishers []child.Update) {
	made = []pulumi.Resource{internal}
	locations, userNames := pulumi.Map{}, []rule.Path{"admin.enabled"}
	for _, a := range u.c.Accounts() {
		secret, location, publish := connectionSecret(contract.TargetOf(u.c), a, u.children, "user-"+a.Name, internal)
		locations[a.Name], made, publishers, userNames = location, append(made, secret), append(publishers, publish), append(userNames, a.Reads()...)
	}
	u.secrets = u.children.SecretIf(locations, userNames...)
	return made, publishers
}

// nudge returns a patch that forces the operator to reconcile, or nil. It is needed if the installation has been applied again under the
// same taskID, which means that this update is undoing a hand edit.
func (u *update) nudge(applied *child.Object) *child.Object {
	stamp := applied.Applied("taskID")
	u.applied = stamp
	u.children.Provide(kube.Applied, stamp)
	stamps, isKnown := u.children.Await(pulumi.All(u.children.Pin("applied", u.revision.TaskID, stamp), stamp))
	if !isKnown || stamps.([]any)[0] == stamps.([]any)[1] {
		return nil
	}
	return u.children.Patch("nudge", server.ForceReconcile(u.c), pulumi.DeletedWith(applied), unprotected)
}

// verifyTask returns a task that runs after each change to the installation, and after each preflight. A preflight may have passed with
// bucket keys that the running servers do not have yet.
func verifyTask(c *spec.Cluster, wanted plan.Wanted) step.Verify {
	task := step.Verify{
		Wanted: wanted, InEffect: plan.InEffect{Series: c.Version.Series().String(), ConfigDigest: server.ConfigDigest(c), UsersDigest: kube.UsersDigest},
		Writes:  step.Writes{BackupURL: c.PlaceURL("backup"), KnowsHive: c.Version.AtLeast(24, 8, 0)},
		Cluster: c.ClusterName, Service: names.Of(c).ServiceHost(), HasKeeper: c.HasKeeper(), RequiresTLS: c.RequiresTLS(),
		SQLUsers: sqlUsers(c), RerunOn: []string{kube.Applied, kube.LastPreflight},
	}
	if c.TLS != nil {
		task.TLSSecret = c.TLS.SecretName
	}
	if c.Storage.InBucket() {
		task.BucketDisk = server.BucketDisk
	}
	return task
}
