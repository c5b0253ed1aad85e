package network

import (
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/contract"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/altinity"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// A Keeper cannot know which clusters will share it. So it has a policy that shuts out strangers, and each cluster that uses it
// has one more beside that, which lets its own servers in. These mark both kinds.
const (
	// MembersAnnotation is on a Keeper's own policy. It holds what its members' names start with.
	MembersAnnotation = spec.LabelPrefix + "members"
	// KeeperLabel and ClientLabel are on a client's policy.
	KeeperLabel = spec.LabelPrefix + "client-of"
	ClientLabel = spec.LabelPrefix + "client"
)

// KeeperPolicyName is the name of a Keeper's own policy.
func KeeperPolicyName(keeper string) string { return keeper + "-keeper" }

// KeeperPolicy says who may reach a Keeper. c is its cluster, and is nil for a Keeper on its own, which takes the servers of its namespace.
func KeeperPolicy(k *spec.KeeperInstallation, c *spec.Cluster) kube.Object {
	members, clients := labelled(altinity.KeeperLabel, k.Name), []peer{{PodSelector: withLabel(altinity.ServerLabel)}}
	if c != nil {
		clients = []peer{labelled(altinity.ServerLabel, c.Name)}
	}
	if namespace := contract.OperatorNamespace(&k.Installation); namespace != "" {
		clients = append(clients, operatorIn(namespace))
	}
	rules := []ingress{letIn([]peer{members}), letIn(clients, spec.KeeperPort)}
	if c != nil {
		rules = append(rules, letInScrapers(c.Monitoring.ScrapeNamespace, names.MetricsPort))
	}
	o := object(&k.Installation, KeeperPolicyName(k.Name), policySpec(members.PodSelector, rules...))
	o.Annotations = rule.Derive(map[string]string{MembersAnnotation: names.KeeperPrefix(k)}, append(k.Reads("clusterName"), "name")...)
	return o
}

// Keeper is one that has a policy of its own.
type Keeper struct{ Namespace, Name, MembersPrefix string }

// KeeperOf returns the Keeper that a policy belongs to, if it is a Keeper's own.
func KeeperOf(policy networkingv1.NetworkPolicy) (Keeper, bool) {
	prefix := policy.Annotations[MembersAnnotation]
	return Keeper{policy.Namespace, policy.Spec.PodSelector.MatchLabels[altinity.KeeperLabel], prefix}, prefix != ""
}

// ServiceOf takes a host name for that of a Service, as a pod of some namespace would.
func ServiceOf(host, from string) (service, namespace string) {
	labels := append(strings.Split(strings.ToLower(host), "."), from)
	return labels[0], labels[1]
}

// Serves says whether a host name leads a pod of some namespace to this Keeper.
func (k Keeper) Serves(host, from string) bool {
	service, namespace := ServiceOf(host, from)
	return namespace == k.Namespace && (service == "keeper-"+k.Name || strings.HasPrefix(service, k.MembersPrefix))
}

// Client is a cluster that uses a Keeper.
type Client struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// ID is the value of ClientLabel.
func (c Client) ID() string { return kube.Sum(c.Namespace, c.Name)[:12] }

// ClientPolicy lets a cluster's servers reach a Keeper. It lets in that cluster's operator too, which makes its root there.
func ClientPolicy(k Keeper, c Client, operatorNamespace string) *networkingv1.NetworkPolicy {
	members, servers := labelled(altinity.KeeperLabel, k.Name), labelled(altinity.ServerLabel, c.Name)
	servers.NamespaceSelector = inNamespace(c.Namespace)
	return &networkingv1.NetworkPolicy{
		TypeMeta:   metav1.TypeMeta{APIVersion: apiVersion, Kind: kind},
		ObjectMeta: metav1.ObjectMeta{Name: k.Name + "-keeper-" + c.ID(), Labels: map[string]string{KeeperLabel: k.Name, ClientLabel: c.ID()}},
		// This may be the first policy that selects the members, so it must not part them from each other.
		Spec: policySpec(members.PodSelector, letIn([]peer{members}), letIn([]peer{servers, operatorIn(operatorNamespace)}, spec.KeeperPort)),
	}
}
