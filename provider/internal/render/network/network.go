// Package network renders the NetworkPolicies of a cluster.
package network

import (
	"cmp"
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

type peer = networkingv1.NetworkPolicyPeer

func inNamespace(name string) *metav1.LabelSelector {
	return kube.Selector(map[string]string{corev1.LabelMetadataName: name})
}

// letIn opens the ports to the peers. With no ports given, it opens all.
func letIn(peers []peer, ports ...int32) networkingv1.NetworkPolicyIngressRule {
	ingress := networkingv1.NetworkPolicyIngressRule{From: peers}
	for _, port := range ports {
		ingress.Ports = append(ingress.Ports, networkingv1.NetworkPolicyPort{Protocol: new(corev1.ProtocolTCP), Port: new(intstr.FromInt32(port))})
	}
	return ingress
}

// ServerPolicy says who may reach the servers.
func ServerPolicy(c *spec.Cluster) kube.Object {
	var clients []peer
	for _, given := range c.NetworkPolicy.AllowFrom {
		if given.CIDR != "" {
			clients = append(clients, peer{IPBlock: &networkingv1.IPBlock{CIDR: given.CIDR}})
		} else {
			clients = append(clients, peer{NamespaceSelector: inNamespace(cmp.Or(given.Namespace, c.Namespace)), PodSelector: kube.Selector(given.PodLabels)})
		}
	}
	return networkPolicy(c, c.Name+"-clickhouse", altinity.ServerLabel, clients, names.NativePort, names.HTTPPort, names.SecureNativePort, names.HTTPSPort)
}

// KeeperPolicy says who may reach a managed Keeper, which asks for no login.
func KeeperPolicy(c *spec.Cluster) kube.Object {
	return networkPolicy(c, c.Name+"-keeper", altinity.KeeperLabel, nil, spec.KeeperPort)
}

func networkPolicy(c *spec.Cluster, name, label string, clients []peer, clientPorts ...int32) kube.Object {
	own := func(label string) peer { return peer{PodSelector: kube.Selector(map[string]string{label: c.Name})} }
	operator := peer{NamespaceSelector: &metav1.LabelSelector{}, PodSelector: &metav1.LabelSelector{
		MatchExpressions: []metav1.LabelSelectorRequirement{{Key: altinity.OperatorLabel, Operator: metav1.LabelSelectorOpExists}},
	}}
	if namespace := contract.OperatorNamespace(&c.Installation); namespace != "" {
		operator.NamespaceSelector = inNamespace(namespace)
	}
	o := kube.Of(&c.Installation).Object("networking.k8s.io/v1", "NetworkPolicy", name)
	o.Content = rule.Derive(kube.Tree{"spec": kube.Untyped(&networkingv1.NetworkPolicySpec{
		PodSelector: *own(label).PodSelector,
		PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress},
		Ingress: []networkingv1.NetworkPolicyIngressRule{
			letIn([]peer{own(altinity.ServerLabel), own(altinity.KeeperLabel)}),
			letIn(slices.Concat([]peer{own(kube.JobLabel), operator}, clients), clientPorts...),
			letIn([]peer{{NamespaceSelector: inNamespace(c.Monitoring.ScrapeNamespace)}}, names.MetricsPort),
		},
	})}, []rule.Path{"name", "namespace", "operator", "networkPolicy", "monitoring.scrapeNamespace"}...)
	return o
}
