package step

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Reach is a component's first Step, and all other children come after it.
// It fails with what Access has found, and refuses an update in which the Kubernetes provider is replaced.
type Reach struct {
	// Witness is the UID of the witness ConfigMap. A new provider replaces the witness along with every other
	// child, so this Step then runs.
	Witness string `json:"witness"`
}

const (
	providerIsReplaced = "the Kubernetes provider is being replaced, as its kubeconfig has another entry for the cluster. " +
		"Pulumi would make each object of this resource again, and then delete the old one, with its data.\n"
	secondResource = "add a second resource with a provider of its own and another storage.prefix, and restore a backup into it"
)

// refuseReplacedProvider fails an update in which Pulumi would replace every child because the Kubernetes provider is replaced. It allows
// the update if the old cluster is unreachable, as the provider can then delete nothing there.
//
// Pulumi replaces children only in the update that replaces their provider. If that update stops here, the next one just moves them to the
// new provider, which is safe. But undoing the edit is a second replacement. refusedAt is the witness's UID at the last refusal, and
// distinguishes those two cases.
func refuseReplacedProvider(ctx context.Context, before, after link, refusedAt string, isPreview bool) error {
	isUnknown := after.Provider == ""
	if isUnknown || before.Renders || after.Provider == before.Provider || after.Witness == before.Witness ||
		refusedAt == "" && after.IsInterchangeable(before.Connection) {
		return nil
	}
	leadsToTheOldCluster := func(l link) bool {
		_, err := l.Prove(ctx, before.Witness)
		return err == nil
	}
	if leadsToTheOldCluster(after) {
		switch {
		case refusedAt != "" && refusedAt == after.Witness.UID:
			return nil
		case isPreview:
			return errors.New(providerIsReplaced + "Undo that edit, give the provider a clusterIdentifier, run pulumi up, and then make the edit again")
		}
		return errors.New(providerIsReplaced + "Run pulumi up again, with no other edit. Pulumi has stored the new provider, so it then replaces nothing")
	}
	if !leadsToTheOldCluster(before) {
		return nil
	}
	if isPreview && refusedAt == "" {
		return errors.New(providerIsReplaced + "It is another cluster, so undo that edit. Then " + secondResource)
	}
	return errors.New(providerIsReplaced + "It is another cluster, so undo that edit, and run pulumi up --skip-preview twice: the first run stops here too. Then " + secondResource)
}

// Access is the RBAC rights and the routes to pods that the plugin itself needs for a component, apart from what
// the Kubernetes provider needs.
type Access struct {
	Rights []live.Right
	// Pods are the pods that the plugin will connect to, or nil.
	Pods *catalog.Layout
}

// JobRights are for waiting for Jobs, and running one again.
var JobRights = []live.Right{{Verb: "get", Kind: live.Jobs}, {Verb: "list", Kind: live.Jobs}, {Verb: "create", Kind: live.Jobs}, {Verb: "list", Kind: live.Pods}}

// UserAccess returns the Access that a ClickHouseUser needs.
func UserAccess(cluster string) Access {
	return Access{
		Rights: append([]live.Right{{Verb: "get", Kind: live.Installations}, {Verb: "get", Kind: live.Secrets}}, JobRights...),
		Pods:   &catalog.Layout{Name: cluster},
	}
}

var leaseRights = []live.Right{{Verb: "get", Kind: live.Leases}, {Verb: "create", Kind: live.Leases}, {Verb: "patch", Kind: live.Leases}}

// TablesAccess returns the Access for a resource that changes the tables of a cluster.
func TablesAccess(cluster string) Access {
	return Access{
		Rights: append([]live.Right{{Verb: "get", Kind: live.Installations}, {Verb: "get", Kind: live.Secrets}, {Verb: "list", Kind: live.Pods}}, leaseRights...),
		Pods:   &catalog.Layout{Name: cluster},
	}
}

// KeeperUse says which Keeper a cluster has.
type KeeperUse int

// With any Keeper, the plugin writes the Secret with its credentials. ExternalTree is an external Keeper in which the plugin also sets
// ACLs, so it must connect to it.
const (
	NoKeeper KeeperUse = iota
	ManagedKeeper
	ExternalKeeper
	ExternalTree
)

// InstallationAccess returns the Access that a cluster or a Keeper needs.
func InstallationAccess(l catalog.Layout, use KeeperUse) Access {
	rights := append([]live.Right{
		{Verb: "get", Kind: l.Kind()}, {Verb: "list", Kind: live.Claims}, {Verb: "patch", Kind: live.Claims},
		{Verb: "list", Kind: live.StatefulSets}, {Verb: "list", Kind: live.Quotas}, {Verb: "create", Kind: live.Pods},
		{Verb: "list", Kind: live.NetworkPolicies},
	}, JobRights...)
	if !l.IsKeeper {
		rights = append(rights, live.Right{Verb: "get", Kind: live.Secrets}, live.Right{Verb: "get", Kind: live.Pods, Part: "log"},
			live.Right{Verb: "patch", Kind: live.Pods}, live.Right{Verb: "delete", Kind: live.Pods}, live.Right{Verb: "get", Kind: live.CronJobs})
		// The rehearsal of an upgrade runs a copy of a Job, under a policy of its own.
		rights = append(rights, live.Right{Verb: "delete", Kind: live.Jobs}, live.Right{Verb: "create", Kind: live.NetworkPolicies})
		rights = append(rights, leaseRights...)
	}
	if use != NoKeeper {
		rights = append(rights, live.Right{Verb: "create", Kind: live.Secrets}, live.Right{Verb: "patch", Kind: live.Secrets})
	}
	if use == ManagedKeeper || l.IsKeeper {
		rights = append(rights, live.Right{Verb: "get", Kind: live.Keepers}, live.Right{Verb: "list", Kind: live.Installations})
	}
	if use == ExternalTree {
		rights = append(rights, live.Right{Verb: "create", Kind: live.Pods, Part: "exec"})
	}
	return Access{rights, &l}
}

// Check names a right or a route that is missing. It can try a route only if a pod is ready.
func (a Access) Check(ctx context.Context, k *live.Kube) error {
	asked := a.Rights
	if a.Pods != nil {
		asked = slices.Concat(asked, live.RouteRights)
	}
	lacking, err := k.Lacks(ctx, asked)
	if err != nil {
		return fmt.Errorf("cannot ask Kubernetes for the caller's rights: %w", err)
	}
	var names, routes []string
	for _, right := range lacking {
		if slices.Contains(live.RouteRights, right) && !slices.Contains(a.Rights, right) {
			routes = append(routes, right.String())
		} else {
			names = append(names, right.String())
		}
	}
	if len(routes) == len(live.RouteRights) {
		names = append(names, strings.Join(routes, " or "))
	}
	if names != nil {
		return fmt.Errorf("the Kubernetes provider's login lacks these rights in namespace %s: %s. Grant them, and run pulumi up. No server has been touched",
			k.Namespace, strings.Join(slices.Compact(names), ", "))
	}
	if a.Pods == nil {
		return nil
	}
	return checkRoute(ctx, k, *a.Pods)
}

// mostTried is how many pods are tried before the route counts as blocked. One is not enough, because a pod can be ready and still hang.
const mostTried = 3

func checkRoute(ctx context.Context, k *live.Kube, l catalog.Layout) error {
	pods, err := catalog.ReadPods(ctx, k, l)
	if err != nil {
		return err
	}
	var failed error
	ready := slices.DeleteFunc(slices.Sorted(maps.Keys(pods)), func(name string) bool { return !pods[name].IsReady() })
	for _, pod := range ready[:min(len(ready), mostTried)] {
		if err = greet(ctx, k, pod, l.IsKeeper); err == nil {
			return nil
		}
		// A server that is down does not stop the update, which may fix it. Only a blocked route does.
		if unreachable, _ := errors.AsType[*live.UnreachableError](err); unreachable == nil || !unreachable.IsClosed {
			return nil
		}
		failed = fmt.Errorf("%s is ready, but the plugin cannot reach it: %w. %s No server has been touched", pod, err, plan.RouteRemedy)
	}
	return failed
}

func greet(ctx context.Context, k *live.Kube, pod string, isKeeper bool) error {
	if isKeeper {
		_, err := k.Ask(ctx, live.Port{Pod: pod, Container: spec.KeeperContainer, Number: spec.KeeperPort}, "srvr")
		return err
	}
	// Under tls.required nobody listens on this plain port. A refused connection still proves that the route reaches the pod.
	server := k.Server(pod, live.Login{})
	defer server.Close()
	return server.Greet(ctx)
}
