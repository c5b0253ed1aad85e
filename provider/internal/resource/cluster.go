package resource

import (
	"github.com/pulumi/pulumi-go-provider/infer"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/component"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/contract"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/outputs"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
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
	a.Describe(&c.Status, "The state of the cluster: its hosts, Keeper, storage, backups and warnings. It is unknown in the preview of a change.")
	a.Describe(&c.Connection, "The same value as `status.clickhouse`, but made from the inputs alone, so it is known at every preview.")
	a.Describe(&c.ConnectionSecrets, "Each user's connection Secret.")
	a.Describe(&c.Passwords, "Each user's password, by the user's name. Users with `passwordSha256Hex` or `passwordSecretRef` are left out, as the package never sees theirs.")
	a.Describe(&c.Ref, "Pass this as the `cluster` of a `ClickHouseUser`, `ClickHouseSchema` or `ClickHouseRestore`. It holds no secret, and can cross stacks.")
}

// Cluster is the ClickHouseCluster component.
func Cluster() infer.InferredComponent {
	return component.New[*ClickHouseCluster](component.Definition[spec.Cluster]{
		Check: func(c *spec.Cluster, resourceName string, check *rule.Check) {
			c.CheckAndFill(resourceName, check)
			checkInstallation(check, &c.Installation)
			contract.CheckSecrets(check, c)
			server.CheckReadiness(check, c)
			server.CheckSize(check, c)
		},
		Build: buildCluster,
	})
}

func buildCluster(c *spec.Cluster, children *child.Set) (pulumi.Map, error) {
	// Passwords need no cluster, so they are made while the plugin connects.
	passwords, usersDigest, clusterID := providePasswords(c, children)
	reach := children.Connect(kube.Of(&c.Installation), step.InstallationAccess(serversLayout(c), keeperUse(c)), ensureNamespace(&c.Installation, children))
	u := update{c: c, children: children}
	var err error
	if u.adoptsKeeper, err = adoptCluster(c, children); err != nil {
		return nil, err
	}
	if u.store, u.roleARN = prepareStore(c, children, reach); children.Err() != nil {
		return nil, children.Err()
	}
	if err := u.pass(usersDigest, reach); err != nil {
		return nil, err
	}
	if err := u.apply(); err != nil {
		return nil, err
	}
	closed := closeKeeper(c, children, u.serving, u.verified)
	filled, restored := fillCluster(c, children, u.serving, u.verified, closed, grantEngines(c, children, u.verified))
	h := surveyCluster(c, children, u.revision, []*child.Step{closed, restored}, child.Sum(outcomeOf(restored), u.revision.TaskID, u.applied), filled...)
	h.first = u.backedUp
	_, updateContract := children.InPlace("contract", outputs.ConfigMap(c), child.After(u.verified))
	monitor(c, children, append(runBackups(c, children, &h), updateContract())...)
	refuseDestroyWhileInUse(c, children)
	return pulumi.Map{
		"status":            clusterStatus(c, children, h, u.roleARN),
		"connection":        child.Input(children, contract.ConnectionOf(c)),
		"connectionSecrets": u.secrets,
		"passwords":         pulumi.ToSecret(passwords),
		"ref": pulumi.All(clusterID, child.Input(children, contract.ClusterRef(c, ""))).ApplyT(func(values []any) string {
			return contract.ClusterRef(c, values[0].(string)).Value
		}),
	}, nil
}
