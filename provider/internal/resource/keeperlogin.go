package resource

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
)

// keeperRoute is where the tree of a cluster with a Keeper is.
func keeperRoute(c *spec.Cluster) rule.Derived[step.KeeperRoute] {
	route := step.KeeperRoute{Layout: serversLayout(c), IsPrivate: true}
	if k := c.ManagedKeeper(); k != nil {
		route.Members = new(wantedMembers(k).Value.Layout)
	} else {
		route.Nodes, route.Root = c.ExternalKeeper().Nodes, *c.ExternalKeeper().Root
		route.IsPrivate = route.Root == c.DefaultKeeperRoot()
	}
	return rule.Derive(route, slices.Concat(layoutInputs, []rule.Path{"namespace", "keeper.external", "keeper.clusterName", "keeper.replicas"})...)
}

func keeperUse(c *spec.Cluster) step.KeeperUse {
	switch external := c.ExternalKeeper(); {
	case c.ManagedKeeper() != nil:
		return step.ManagedKeeper
	case external == nil:
		return step.NoKeeper
	case *external.Root == "" || c.SetsKeeperIdentity():
		return step.ExternalKeeper
	}
	return step.ExternalTree
}

// sqlUsers returns nil unless the users made by SQL are stored in Keeper. It reads only inputs that the installation reads too.
func sqlUsers(c *spec.Cluster) *step.SQLUsers {
	if !c.ReplicateSQLUsers || !c.HasKeeper() {
		return nil
	}
	return &step.SQLUsers{KeeperRoute: keeperRoute(c).Value, IsSecure: c.RequiresTLS()}
}

// logInToKeeper returns the Step that writes the credentials for Keeper, or nil. Keeper and the servers must depend on it, so that
// Pulumi also deletes it after both.
func logInToKeeper(c *spec.Cluster, children *child.Set, after pulumi.Resource) *child.Step {
	if !c.HasKeeper() {
		return nil
	}
	reads := slices.Concat(keeperRoute(c).Reads, spec.ConfiguredInputs, []rule.Path{"deletionPolicy", "adoptExisting"})
	return children.Step("keeper-login", rule.Derive[step.Task](keeperLoginTask(c), reads...), child.After(after), child.Timeout(c.Wait()))
}

func keeperLoginTask(c *spec.Cluster) step.KeeperLogin {
	task := step.KeeperLogin{KeeperRoute: keeperRoute(c).Value, Discards: *c.DeletionPolicy == spec.Delete, HasOwnLogin: c.SetsKeeperIdentity(), RerunOn: []string{kube.TaskID}}
	if external := c.ExternalKeeper(); external != nil {
		task.Given, task.Adopts = external.IdentitySecretRef, c.AdoptExisting
	}
	return task
}

// closeKeeper returns the Step that restricts the cluster's tree in Keeper to the cluster's credentials, or nil.
func closeKeeper(c *spec.Cluster, children *child.Set, after ...pulumi.Resource) *child.Step {
	if !c.HasKeeper() || c.Paused {
		return nil
	}
	route := keeperRoute(c)
	task := step.CloseKeeper{KeeperRoute: route.Value, IsSecure: c.RequiresTLS(), HasOwnLogin: c.SetsKeeperIdentity(), RerunOn: []string{kube.TaskID, kube.Applied}}
	reads := slices.Concat(route.Reads, spec.ConfiguredInputs, []rule.Path{"tls"})
	return children.Step("close-keeper", rule.Derive[step.Task](task, reads...), child.After(after...), child.Timeout(c.Wait()))
}
