// Package network renders the NetworkPolicies.
package network

import (
	"cmp"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/contract"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/altinity"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

type (
	peer    = networkingv1.NetworkPolicyPeer
	ingress = networkingv1.NetworkPolicyIngressRule
)

const (
	apiVersion = "networking.k8s.io/v1"
	kind       = "NetworkPolicy"
)

var clientPorts = []int32{names.NativePort, names.HTTPPort, names.SecureNativePort, names.HTTPSPort}

func inNamespace(name string) *metav1.LabelSelector {
	return kube.Selector(map[string]string{corev1.LabelMetadataName: name})
}

func labelled(label, value string) peer {
	return peer{PodSelector: kube.Selector(map[string]string{label: value})}
}

func withLabel(label string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: label, Operator: metav1.LabelSelectorOpExists}}}
}

// operatorIn is the operator's pod. Without a namespace, that is any pod with its label.
func operatorIn(namespace string) peer {
	if namespace == "" {
		return peer{NamespaceSelector: &metav1.LabelSelector{}, PodSelector: withLabel(altinity.OperatorLabel)}
	}
	return peer{NamespaceSelector: inNamespace(namespace), PodSelector: withLabel(altinity.OperatorLabel)}
}

// letIn opens the ports to the peers. With no ports given it opens all, and with no peers it opens them to everyone.
func letIn(peers []peer, ports ...int32) ingress {
	open := ingress{From: peers}
	for _, port := range ports {
		open.Ports = append(open.Ports, networkingv1.NetworkPolicyPort{Protocol: new(corev1.ProtocolTCP), Port: new(intstr.FromInt32(port))})
	}
	return open
}

func letInScrapers(namespace string, ports ...int32) ingress {
	return letIn([]peer{{NamespaceSelector: inNamespace(namespace)}}, ports...)
}

func policySpec(pods *metav1.LabelSelector, rules ...ingress) networkingv1.NetworkPolicySpec {
	return networkingv1.NetworkPolicySpec{PodSelector: *pods, PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress}, Ingress: rules}
}

func object(owner *spec.Installation, name string, content networkingv1.NetworkPolicySpec, reads ...rule.Path) kube.Object {
	o := kube.Of(owner).Object(apiVersion, kind, name)
	o.Content = rule.Derive(kube.Tree{"spec": kube.Untyped(&content)}, append(reads, "name", "namespace", "operator", "monitoring.scrapeNamespace")...)
	return o
}

// ServerPolicy says who may reach the servers.
func ServerPolicy(c *spec.Cluster) kube.Object {
	servers := labelled(altinity.ServerLabel, c.Name)
	clients := allButOwnPorts()
	if c.NetworkPolicy.Enabled {
		clients = letIn(slices.Concat([]peer{labelled(kube.JobLabel, c.Name), operatorIn(contract.OperatorNamespace(&c.Installation))}, allowed(c)), clientPorts...)
	}
	return object(&c.Installation, names.Of(c).ServerPolicy(),
		policySpec(servers.PodSelector, letIn([]peer{servers}), clients, letInScrapers(c.Monitoring.ScrapeNamespace, names.MetricsPort)), "networkPolicy")
}

func allowed(c *spec.Cluster) (peers []peer) {
	for _, given := range c.NetworkPolicy.AllowFrom {
		if given.CIDR != "" {
			peers = append(peers, peer{IPBlock: &networkingv1.IPBlock{CIDR: given.CIDR}})
		} else {
			peers = append(peers, peer{NamespaceSelector: inNamespace(cmp.Or(given.Namespace, c.Namespace)), PodSelector: kube.Selector(given.PodLabels)})
		}
	}
	return peers
}

// allButOwnPorts lets everyone in, but for the port of part fetches and that of the metrics. A sidecar or a setting may open any other.
func allButOwnPorts() ingress {
	const mysqlPort, postgresPort = 9004, 9005
	// A network plugin that knows no ranges takes only their first port, so the usual ones are named too.
	open := letIn(nil, append(slices.Clone(clientPorts), mysqlPort, postgresPort)...)
	for _, ports := range [][2]int32{{1, names.FetchPort - 1}, {names.FetchPort + 1, names.MetricsPort - 1}, {names.MetricsPort + 1, math.MaxUint16}} {
		open.Ports = append(open.Ports, networkingv1.NetworkPolicyPort{Protocol: new(corev1.ProtocolTCP), Port: new(intstr.FromInt32(ports[0])), EndPort: new(ports[1])})
	}
	return open
}

// OperatorPolicy is the manifest that closes the operator's ports. It belongs in the Helm release, so that it stays with a shared operator.
func OperatorPolicy(o *spec.Operator) kube.Tree {
	// customValues can change the label with the chart's name. A cluster of the same name in this namespace has no label from Helm.
	pods := kube.Selector(map[string]string{"app.kubernetes.io/instance": o.Name})
	pods.MatchExpressions = withLabel("helm.sh/chart").MatchExpressions
	return kube.Tree{
		"apiVersion": apiVersion, "kind": kind, "metadata": kube.Tree{"name": o.Name, "namespace": o.Namespace},
		"spec": kube.Untyped(new(policySpec(pods, letInScrapers(o.Monitoring.ScrapeNamespace)))),
	}
}
