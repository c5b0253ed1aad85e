package resource

import (
	"fmt"

	"github.com/pulumi/pulumi-go-provider/infer"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/component"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/bucket"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/preflight"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/verify"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// ClickHouseCluster declares the outputs of the resource of that name.
type ClickHouseCluster struct {
	pulumi.ResourceState
	Status            spec.ClusterStatus             `pulumi:"status"`
	Connection        spec.Connection                `pulumi:"connection"`
	ConnectionSecrets map[string]spec.SecretLocation `pulumi:"connectionSecrets"`
	Passwords         map[string]string              `pulumi:"passwords" provider:"secret"`
	Ref               string                         `pulumi:"ref"`
}

// Annotate declares descriptions.
func (c *ClickHouseCluster) Annotate(a infer.Annotator) {
	a.Describe(c, "ClickHouse, run by the Altinity operator. `pulumi up` succeeds only once every host answers a login with the new configuration.")
	a.Describe(&c.Status, "The state of the cluster and all that it offers. It is unknown in the preview of a change.")
	a.Describe(&c.Connection, "The same value as `status.clickhouse`, but made from the inputs alone, so it is known at every preview.")
	a.Describe(&c.ConnectionSecrets, "Each user's connection Secret.")
	a.Describe(&c.Passwords, "The password of each user whose password it knows.")
	a.Describe(&c.Ref, "Pass this as the `cluster` of a `ClickHouseUser` or `ClickHouseSchema`. It holds no secret, and can cross stacks.")
}

// Cluster is the ClickHouseCluster component.
func Cluster() infer.InferredComponent {
	return component.New[*ClickHouseCluster](component.Definition[spec.Cluster]{
		Check: func(c *spec.Cluster, resourceName string, check *rule.Check) {
			c.Check(resourceName, check)
			names.CheckSecrets(c, check)
			render.CheckSize(c, check)
		},
		Build: buildCluster,
	})
}

func buildCluster(c *spec.Cluster, children *child.Set) (pulumi.Map, error) {
	adoptsKeeper, err := adoptCluster(c, children)
	if err != nil {
		return nil, err
	}
	passwords, usersDigest, clusterID := providePasswords(c, children)
	namespace := ensureNamespace(&c.Home, children)
	store, roleARN := prepareStore(c, children, namespace)
	if err := children.Err(); err != nil {
		return nil, err
	}
	installation := render.Installation(c)
	reconcileID := child.Marked(children, render.From[string]{Value: c.ReconcileID, Reads: []rule.Path{"reconcileId"}})
	keeper, keeperDigest := c.ManagedKeeper(), child.Sum()
	if keeper != nil {
		keeperDigest = child.Sum(child.Marked(children, render.Digest(render.KeeperInstallation(keeper))), reconcileID)
	}

	// Nothing that a server depends on changes until the preflight and the guard have passed.
	digest := child.Sum(child.Marked(children, render.Digest(installation)), keeperDigest, usersDigest, roleARN, reconcileID)
	preflights := preflightCluster(c, children, installation, namespace, store)
	revision, err := children.Revision("revision", digest, c.Guarded(), child.After(append(preflights, backUpFirst(c, children, preflights))...))
	if err != nil {
		return nil, err
	}
	children.Provide(render.TaskID, revision.TaskID)
	recordRun(c, children, revision)
	policies := restrictNetwork(c, children, revision)

	needs := []pulumi.Resource{children.Object("internal", render.InternalSecret(c), child.After(revision))}
	secrets, publishers, userNames := pulumi.Map{}, []child.Update{}, []rule.Path{}
	for _, a := range c.Accounts() {
		secret, location, publish := connectionSecret(c, a, children, "user-"+a.Name, revision)
		secrets[a.Name], needs, publishers, userNames = location, append(needs, secret), append(publishers, publish), append(userNames, a.Reads()...)
	}
	needs = append(needs, policies...)
	if keeper != nil && !c.Paused {
		serving, err := runOwnKeeper(keeper, children, keeperDigest, adoptsKeeper, append(policies, revision)...)
		if err != nil {
			return nil, err
		}
		needs = append(needs, serving)
	}
	// Its spec comes back with the hashes of other stacks' users.
	applied := children.Object("installation", installation, child.After(needs...), child.Within(c.Wait()),
		children.Adopting(c.AdoptExisting, installation), pulumi.AdditionalSecretOutputs([]string{"spec"}))
	// A password is dead from here on, even if the rest fails.
	for _, publish := range publishers {
		publish(applied)
	}
	verified := verifyCluster(c, children, applied, revision)
	if keeper != nil && c.Paused {
		// Servers need it until they have stopped.
		if _, err := runOwnKeeper(keeper, children, keeperDigest, adoptsKeeper, verified); err != nil {
			return nil, err
		}
	}
	filled := fillAndBackUp(c, children, verified)

	_, updateContract := children.InPlace("contract", render.Contract(c), child.After(verified))
	monitor(c, children, append(filled, updateContract())...)
	return pulumi.Map{
		"status":            clusterStatus(c, children, children.Read("status", installation, verified), revision, roleARN),
		"connection":        child.Marked(children, render.Connection(c)),
		"connectionSecrets": children.SecretIf(secrets, userNames...),
		"passwords":         pulumi.ToSecret(passwords),
		"ref": pulumi.All(clusterID, child.Marked(children, render.Ref(c, ""))).ApplyT(func(values []any) string {
			return render.Ref(c, values[0].(string)).Value
		}),
	}, nil
}

// preflightCluster returns the Jobs that must succeed before a server is touched.
func preflightCluster(c *spec.Cluster, children *child.Set, installation render.Object, namespace pulumi.Resource, store []pulumi.Resource) []pulumi.Resource {
	files, check := preflight.Job(c, children.Marks)
	children.Provide(render.MountedFiles, children.Disposable("preflight", files, child.After(namespace)).Name())
	valid := checkPod(&c.Home, children, "pod", installation, c.Storage.ClaimName, namespace, "pod", "overrides.installation")
	last := children.Disposable("preflight", check, child.After(namespace, valid), jobTimeout(c.Wait()))
	children.Provide(render.LastPreflight, last.Name())
	if len(render.Places(c)) > 0 {
		last = children.Disposable("bucket-preflight", bucket.Job(c, children.Marks), child.After(append(store, last)...), jobTimeout(c.Wait()))
		children.Provide(render.LastPreflight, last.Name())
	}
	jobs := append([]pulumi.Resource{last}, store...)
	if keeper := c.ManagedKeeper(); keeper != nil {
		jobs = append(jobs, preflightKeeper(keeper, children, namespace))
	}
	requireStorageClass(children, "storage-class", render.StorageClass(c.Storage.StorageClassName, "storage.storageClassName"), last)
	return jobs
}

func verifyCluster(c *spec.Cluster, children *child.Set, applied *child.Object, revision *child.Revision) *child.Object {
	stamp := applied.Applied("taskID")
	children.Provide(render.Applied, stamp)
	var access []pulumi.Resource
	stamps, isKnown := children.Require(pulumi.All(children.Pin("applied", revision.TaskID, stamp), stamp))
	if isKnown && stamps.([]any)[0] != stamps.([]any)[1] {
		access = append(access, children.Patch("nudge", render.Nudge(c), pulumi.DeletedWith(applied), routine))
	}
	for _, o := range render.VerifyAccess(c) {
		access = append(access, children.Object("verify", o, child.After(revision)))
	}
	return children.Disposable("verify", verify.Job(c, children.Marks), child.After(access...), jobTimeout(c.Wait()))
}

func clusterStatus(c *spec.Cluster, children *child.Set, live *child.Object, revision *child.Revision, roleARN pulumi.StringOutput) pulumi.Output {
	promise := render.Promise(c)
	// The status is secret only if what it repeats is, whatever else the installation holds.
	return pulumi.All(pulumi.Unsecret(live.Status), revision.TaskID, roleARN, child.Marked(children, promise)).
		ApplyT(func(values []any) (spec.ClusterStatus, error) {
			reported, _ := values[0].(map[string]any)
			status := render.Status(promise.Value, reported, values[1].(string), c.Paused)
			if status.Storage.RoleARN != nil {
				status.Storage.RoleARN = new(values[2].(string))
			}
			if status.Phase == spec.Failed && !children.Preview() {
				return status, fmt.Errorf("the operator has given up on this cluster since it was last verified: %s. "+
					"Set reconcileId to a new value and run pulumi up, which tries again", render.AbortReason(reported, values[1].(string)))
			}
			return status, nil
		})
}
