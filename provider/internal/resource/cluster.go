package resource

import (
	"fmt"

	"github.com/pulumi/pulumi-go-provider/infer"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/component"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/contract"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/keeper"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/outputs"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// ClickHouseCluster declares the outputs of the resource of that name.
type ClickHouseCluster struct {
	pulumi.ResourceState
	Status            contract.ClusterStatus             `pulumi:"status"`
	Connection        contract.Connection                `pulumi:"connection"`
	ConnectionSecrets map[string]contract.SecretLocation `pulumi:"connectionSecrets"`
	Passwords         map[string]string                  `pulumi:"passwords" provider:"secret"`
	Ref               string                             `pulumi:"ref"`
}

// Annotate declares descriptions.
func (c *ClickHouseCluster) Annotate(a infer.Annotator) {
	a.Describe(c, "ClickHouse, run by the Altinity operator. `pulumi up` succeeds only once every host answers a login with the new configuration."+
		usage("cluster"))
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
			checkInstallation(check, &c.Installation)
			contract.CheckSecrets(check, c)
			server.CheckSize(check, c)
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
	namespace := ensureNamespace(&c.Installation, children)
	store, roleARN := prepareStore(c, children, namespace)
	if err := children.Err(); err != nil {
		return nil, err
	}
	// The revision is of the inputs alone. What is applied also depends on the cluster's past, which the revision tells.
	installation, guarded := server.Installation(c, guard.History{}), guard.ForCluster(c)
	guarded.Pod = rule.Derive(server.PodDigest(c), installation.Reads()...)
	reconcileID := child.Input(children, rule.Derived[string]{Value: c.ReconcileID, Reads: []rule.Path{"reconcileId"}})
	managed, keeperDigest := c.ManagedKeeper(), child.Sum()
	if managed != nil {
		keeperDigest = child.Sum(child.Input(children, kube.Digest(keeper.Awaited(managed))), reconcileID)
	}

	// Nothing that a server depends on changes until the preflight and the guard have passed.
	digest := child.Sum(child.Input(children, kube.Digest(installation)), keeperDigest, usersDigest, roleARN, reconcileID)
	preflights := preflightCluster(c, guarded, children, installation, namespace, store)
	revision, err := children.Revision("revision", digest, guarded, child.After(append(preflights, backUpFirst(c, children, preflights))...))
	if err != nil {
		return nil, err
	}
	children.Provide(kube.TaskID, revision.TaskID)
	history := children.History(revision)
	installation = server.Installation(c, history)
	saveRunID(c, children, revision)
	policies := restrictNetwork(c, children, revision)

	needs := []pulumi.Resource{children.Object("internal", server.InternalSecret(c), child.After(revision))}
	secrets, publishers, userNames := pulumi.Map{}, []child.Update{}, []rule.Path{"admin.enabled"}
	for _, a := range c.Accounts() {
		secret, location, publish := connectionSecret(contract.TargetOf(c), a, children, "user-"+a.Name, revision)
		secrets[a.Name], needs, publishers, userNames = location, append(needs, secret), append(publishers, publish), append(userNames, a.Reads()...)
	}
	access := grantAccess(c, children, revision)
	retired := retireReplicas(c, children, history, access)
	needs = append(append(needs, policies...), retired)
	keeperIsThere, awaitKeeper, err := startOwnKeeper(c, children, keeperDigest, history, adoptsKeeper, append(policies, revision, retired)...)
	if err != nil {
		return nil, err
	}
	needs = append(needs, keeperIsThere)
	// The spec is secret, because Kubernetes returns it with the password hashes of other stacks' users.
	applied := children.Object("installation", installation, child.After(needs...), child.Timeout(c.Wait()),
		children.Adopting(c.AdoptExisting, installation), pulumi.AdditionalSecretOutputs([]string{"spec"}))
	// The servers now reject the old password, so publish the new one even if a later step fails.
	for _, publish := range publishers {
		publish(applied)
	}
	serving, err := awaitKeeper()
	if err != nil {
		return nil, err
	}
	verified := verifyCluster(c, children, applied, revision, append(access, serving))
	if managed != nil && c.Paused {
		// Keeper is stopped last, because the servers need it until they have stopped.
		if _, err := applyOwnKeeper(c, children, keeperDigest, history, adoptsKeeper, verified); err != nil {
			return nil, err
		}
	}
	filled, compared := runLastJobs(c, children, verified)

	_, updateContract := children.InPlace("contract", outputs.ConfigMap(c), child.After(verified))
	monitor(c, children, append(filled, updateContract())...)
	warnings := clusterWarnings(c, children, compared)
	return pulumi.Map{
		"status":            clusterStatus(c, children, children.Read("status", installation, verified), revision, roleARN, warnings, requireEveryHost(c, children, verified)),
		"connection":        child.Input(children, contract.ConnectionOf(c)),
		"connectionSecrets": children.SecretIf(secrets, userNames...),
		"passwords":         pulumi.ToSecret(passwords),
		"ref": pulumi.All(clusterID, child.Input(children, contract.ClusterRef(c, ""))).ApplyT(func(values []any) string {
			return contract.ClusterRef(c, values[0].(string)).Value
		}),
	}, nil
}

func clusterStatus(c *spec.Cluster, children *child.Set, live *child.Object, revision *child.Revision, roleARN pulumi.StringOutput,
	warnings, hasEveryHost pulumi.Input,
) pulumi.Output {
	planned := outputs.PlannedStatus(c)
	// The status is secret only if an input that it repeats is secret. Other secrets in the installation do not make it secret.
	return pulumi.All(pulumi.Unsecret(live.Status), revision.TaskID, roleARN, child.Input(children, planned), warnings, hasEveryHost).
		ApplyT(func(values []any) (contract.ClusterStatus, error) {
			reported, _ := values[0].(map[string]any)
			status := contract.ReportedStatus(planned.Value, reported, values[1].(string), c.Paused)
			status.Warnings = append([]string{}, values[4].([]string)...)
			if status.Storage.RoleARN != nil {
				status.Storage.RoleARN = new(values[2].(string))
			}
			if status.Phase == contract.Failed && !children.Preview() {
				return status, fmt.Errorf("the operator has given up on this cluster since it was last verified: %s. "+
					"Set reconcileId to a new value and run pulumi up, which tries again", contract.AbortReason(reported, values[1].(string)))
			}
			return status, nil
		})
}
