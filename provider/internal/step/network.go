package step

import (
	"context"
	"fmt"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/network"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// AdmitClients runs before a Keeper's NetworkPolicy is created. It adds a policy for each cluster that already uses the Keeper, and
// that would otherwise be cut off.
type AdmitClients struct {
	catalog.Layout
	MembersPrefix string `json:"membersPrefix"`
	// IsShared is set for a standalone ClickHouseKeeper, whose clients may be in any namespace.
	IsShared bool `json:"isShared,omitempty"`
}

// Apply implements the task.
func (t AdmitClients) Apply(ctx context.Context, r *Run) error {
	own := network.Keeper{Namespace: r.Kube.Namespace, Name: t.Name, MembersPrefix: t.MembersPrefix}
	return r.until(ctx, t.Prefix, func() (plan.Plan, error) {
		clusters, err := live.List[catalog.Installation](ctx, r.Kube.In(""), live.Installations, live.Selector{})
		if apierrors.IsForbidden(err) {
			if o, err := t.mayNotLook(ctx, r.Kube); o != nil || err != nil {
				return plan.Plan{WaitsFor: o}, err
			}
			clusters, err = live.List[catalog.Installation](ctx, r.Kube, live.Installations, live.Selector{})
		}
		// Without the operator's CRDs there is no cluster.
		if err != nil && !apierrors.IsNotFound(err) {
			return plan.Plan{}, err
		}
		for _, c := range clusters {
			client := network.Client{Namespace: c.Namespace, Name: c.Name}
			// The Keeper's own policy lets these in.
			isAdmitted := c.Namespace == own.Namespace && (t.IsShared || c.Name == t.Name)
			if !isAdmitted && slices.ContainsFunc(c.Spec.KeeperHosts(), func(host string) bool { return own.Serves(host, c.Namespace) }) {
				// The client's operator namespace is not known here, so use the Keeper's namespace. The client's own
				// next update corrects the policy.
				if err := r.Kube.Create(ctx, live.NetworkPolicies, network.ClientPolicy(own, client, own.Namespace)); err != nil && !apierrors.IsAlreadyExists(err) {
					return plan.Plan{}, err
				}
			}
		}
		return plan.Plan{}, nil
	})
}

// mayNotLook is called if the plugin may not list installations in all namespaces. It refuses to give a running, shared Keeper its first
// NetworkPolicy, which could cut off clients that the plugin cannot see.
func (t AdmitClients) mayNotLook(ctx context.Context, k *live.Kube) (*plan.Obstacle, error) {
	running, err := catalog.FindInstallation(ctx, k, live.Keepers, t.Name)
	if running == nil || !t.IsShared {
		return nil, err
	}
	if policy, err := live.Find[networkingv1.NetworkPolicy](ctx, k, live.NetworkPolicies, network.KeeperPolicyName(t.Name)); policy != nil || err != nil {
		return nil, err
	}
	return &plan.Obstacle{
		What: "Keeper is about to get a NetworkPolicy, and the plugin cannot see which clusters use it", IsFinal: true,
		Remedy: "For this one update, grant the right to list " + live.Installations.String() + " in all namespaces.",
	}, nil
}

// Delete removes the clients' policies once the Keeper is gone.
func (t AdmitClients) Delete(ctx context.Context, r *Run) error {
	if running, err := catalog.FindInstallation(ctx, r.Kube, live.Keepers, t.Name); running != nil || err != nil {
		return err
	}
	return deletePolicies(ctx, r.Kube, network.KeeperLabel+"="+t.Name)
}

func deletePolicies(ctx context.Context, k *live.Kube, labels string) error {
	policies, err := live.List[networkingv1.NetworkPolicy](ctx, k, live.NetworkPolicies, live.Selector{Labels: labels})
	for _, policy := range policies {
		if err == nil {
			err = k.Delete(ctx, live.NetworkPolicies, policy.Name, policy.UID)
		}
	}
	return err
}

// JoinKeeper adds a NetworkPolicy that lets a cluster's servers reach an external Keeper, if this package runs that Keeper in the same
// Kubernetes cluster. Any other Keeper is left alone, because the first policy on its pods would shut out all its other clients.
type JoinKeeper struct {
	network.Client
	Nodes             []spec.KeeperNode `json:"nodes"`
	OperatorNamespace string            `json:"operatorNamespace,omitempty"`
	RerunOn           []string          `json:"rerunOn"`
}

// keeperSide returns a client for the Keeper's namespace. It takes the namespace from the first node's host name,
// assuming that this names a Service.
func (t JoinKeeper) keeperSide(k *live.Kube) *live.Kube {
	_, namespace := network.ServiceOf(t.Nodes[0].Host, t.Namespace)
	return k.In(namespace)
}

// Apply implements the task.
func (t JoinKeeper) Apply(ctx context.Context, r *Run) error {
	k := t.keeperSide(r.Kube)
	return r.until(ctx, t.Name, func() (plan.Plan, error) {
		policies, err := live.List[networkingv1.NetworkPolicy](ctx, k, live.NetworkPolicies, live.Selector{})
		if host := t.Nodes[0].Host; apierrors.IsForbidden(err) && (strings.HasPrefix(host, "keeper-") || strings.HasPrefix(host, "chk-")) {
			r.Log.Warn("keeper.external: the plugin may not list NetworkPolicies in " + k.Namespace + ", so it cannot let the servers in if that is a ClickHouseKeeper. " +
				"Grant the rights to list, create, patch and delete them there, and give reconcileId a new value.")
		}
		// The host name most likely does not belong to a Service, so there is no such namespace to use.
		if apierrors.IsForbidden(err) || apierrors.IsNotFound(err) || apierrors.IsBadRequest(err) {
			return plan.Plan{}, nil
		}
		for _, policy := range policies {
			if keeper, isKeepers := network.KeeperOf(policy); isKeepers && keeper.Serves(t.Nodes[0].Host, t.Namespace) {
				own := network.ClientPolicy(keeper, t.Client, t.OperatorNamespace)
				if err := k.Put(ctx, live.NetworkPolicies, own.Name, own, tree{"spec": own.Spec}); err != nil {
					return plan.Plan{}, fmt.Errorf("keeper.external: cannot let the servers in to that Keeper: %w", err)
				}
			}
		}
		return plan.Plan{}, err
	})
}

// Delete removes the cluster's policy once it no longer uses that Keeper.
func (t JoinKeeper) Delete(ctx context.Context, r *Run) error {
	running, err := catalog.FindInstallation(ctx, r.Kube, live.Installations, t.Name)
	if err != nil || running != nil && slices.Contains(running.Spec.KeeperHosts(), t.Nodes[0].Host) {
		return err
	}
	if err := deletePolicies(ctx, t.keeperSide(r.Kube), network.ClientLabel+"="+t.ID()); !apierrors.IsForbidden(err) && !apierrors.IsNotFound(err) {
		return err
	}
	return nil
}
