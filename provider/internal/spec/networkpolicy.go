package spec

import (
	"slices"

	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// NetworkPolicy says who may connect.
type NetworkPolicy struct {
	Enabled   bool   `pulumi:"enabled,optional" input:"known"`
	AllowFrom []Peer `pulumi:"allowFrom,optional"`
}

// Annotate declares descriptions and defaults.
func (n *NetworkPolicy) Annotate(a infer.Annotator) {
	a.Describe(n, "Who may reach the servers' client ports.")
	a.Describe(&n.Enabled, "Closes the client ports to everyone except the cluster's own pods and Jobs, the operator, and the peers in `allowFrom`. "+
		"Default: true if `allowFrom` is given.")
	a.Describe(&n.AllowFrom, "The pods and address ranges that may reach the client ports.")
}

// Peer is some pods, or a range of addresses.
type Peer struct {
	Namespace string            `pulumi:"namespace,optional"`
	PodLabels map[string]string `pulumi:"podLabels,optional"`
	CIDR      string            `pulumi:"cidr,optional"`
}

// Annotate declares descriptions.
func (p *Peer) Annotate(a infer.Annotator) {
	a.Describe(p, "Either pods, selected by namespace and labels, or a CIDR range.")
	a.Describe(&p.Namespace, "The namespace of the pods to allow. Default: the cluster's namespace.")
	a.Describe(&p.PodLabels, "Allows only the pods that have these labels. Default: all pods of the namespace.")
	a.Describe(&p.CIDR, "A range such as `10.0.0.0/8`, for clients outside Kubernetes. It cannot share an entry with `namespace` or `podLabels`.")
}

func (c *Cluster) checkNetworkPolicy(check *rule.Check) {
	const path = rule.Path("networkPolicy.allowFrom")
	policy := c.NetworkPolicy
	for i := range policy.AllowFrom {
		peer, at := &policy.AllowFrom[i], path.Index(i)
		given := func(input string) bool { return check.Given.Has(at.Key(input)) }
		switch {
		case given("cidr") && (given("namespace") || given("podLabels")):
			check.OnKey(at.Key("cidr")).Refuse("cannot be narrowed by namespace or podLabels. Give it an entry of its own.")
		case given("cidr"):
			checkRange(check, at.Key("cidr"), &peer.CIDR)
		case given("namespace"):
			checkDNSLabel(check, at.Key("namespace"), peer.Namespace)
		case len(peer.PodLabels) == 0:
			check.On(at).Refuse("names nobody. Give it a namespace, podLabels or a cidr.")
		}
		checkLabelsOfOthers(check, at.Key("podLabels"), peer.PodLabels)
	}
	if !check.Given.Has("networkPolicy.enabled") {
		policy.Enabled = check.Given.Has(path)
	} else if !policy.Enabled && len(policy.AllowFrom) > 0 {
		check.OnKey(path).Refuse("has no effect while enabled is false, as everyone can connect. Remove one of them.")
	}
	for _, a := range c.accounts {
		namespace := a.ConnectionSecret.Namespace
		if policy.Enabled && namespace != "" && namespace != c.Namespace &&
			!slices.ContainsFunc(policy.AllowFrom, func(p Peer) bool { return p.Namespace == namespace || p.CIDR != "" }) {
			check.On(a.Path.Key("connectionSecret").Key("namespace"), path, "namespace").Warn(
				"the NetworkPolicy shuts out the pods of %s. Add it to networkPolicy.allowFrom.", namespace)
		}
	}
}
