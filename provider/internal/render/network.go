package render

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// The labels that the operator gives an installation's pods, and its own.
const (
	serverLabel   = "clickhouse.altinity.com/chi"
	keeperLabel   = "clickhouse-keeper.altinity.com/chk"
	operatorLabel = "clickhouse.altinity.com/chop"
	jobLabel      = spec.LabelPrefix + "job-of"
)

const serviceTemplateName = "service"

// serviceTemplate is nil where the operator's own Service will do.
func serviceTemplate(c *spec.Cluster) tree {
	if c.Service == nil && c.TLS == nil {
		return nil
	}
	given := cmp.Or(c.Service, &spec.Service{Type: new(spec.ClusterIP)})
	service := corev1.ServiceSpec{
		Type: corev1.ServiceType(*given.Type), LoadBalancerSourceRanges: given.LoadBalancerSourceRanges,
		IPFamilyPolicy: (*corev1.IPFamilyPolicy)(given.IPFamilyPolicy),
	}
	if *given.Type == spec.ClusterIP {
		service.ClusterIP = corev1.ClusterIPNone
	}
	if !c.RequiresTLS() {
		service.Ports = append(service.Ports, servicePort("http", names.HTTPPort), servicePort("tcp", names.NativePort))
	}
	if c.TLS != nil {
		service.Ports = append(service.Ports, servicePort("https", names.HTTPSPort), servicePort("secureclient", names.SecureNativePort))
	}
	return tree{
		"name": serviceTemplateName, "generateName": names.Service(c), "spec": untyped(&service),
		"metadata": untyped(&metav1.ObjectMeta{Labels: given.Labels, Annotations: given.Annotations}),
	}
}

func servicePort(name string, port int32) corev1.ServicePort {
	return corev1.ServicePort{Name: name, Port: port, TargetPort: intstr.FromInt32(port)}
}

type peer = networkingv1.NetworkPolicyPeer

func labelled(labels map[string]string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: maps.Clone(labels)}
}

func inNamespace(name string) *metav1.LabelSelector {
	return labelled(map[string]string{corev1.LabelMetadataName: name})
}

// letIn opens those ports, or with none, all.
func letIn(peers []peer, ports ...int32) networkingv1.NetworkPolicyIngressRule {
	ingress := networkingv1.NetworkPolicyIngressRule{From: peers}
	for _, port := range ports {
		ingress.Ports = append(ingress.Ports, networkingv1.NetworkPolicyPort{Protocol: new(corev1.ProtocolTCP), Port: new(intstr.FromInt32(port))})
	}
	return ingress
}

// NetworkPolicy guards the servers.
func NetworkPolicy(c *spec.Cluster) Object {
	var clients []peer
	for _, given := range c.NetworkPolicy.AllowFrom {
		if given.CIDR != "" {
			clients = append(clients, peer{IPBlock: &networkingv1.IPBlock{CIDR: given.CIDR}})
		} else {
			clients = append(clients, peer{NamespaceSelector: inNamespace(cmp.Or(given.Namespace, c.Namespace)), PodSelector: labelled(given.PodLabels)})
		}
	}
	return networkPolicy(c, c.Name+"-clickhouse", serverLabel, clients, names.NativePort, names.HTTPPort, names.SecureNativePort, names.HTTPSPort)
}

// KeeperNetworkPolicy guards a managed Keeper, which asks for no login.
func KeeperNetworkPolicy(c *spec.Cluster) Object {
	return networkPolicy(c, c.Name+"-keeper", keeperLabel, nil, spec.KeeperPort)
}

func networkPolicy(c *spec.Cluster, name, label string, clients []peer, clientPorts ...int32) Object {
	own := func(label string) peer { return peer{PodSelector: labelled(map[string]string{label: c.Name})} }
	operator := peer{NamespaceSelector: &metav1.LabelSelector{}, PodSelector: &metav1.LabelSelector{
		MatchExpressions: []metav1.LabelSelectorRequirement{{Key: operatorLabel, Operator: metav1.LabelSelectorOpExists}},
	}}
	if namespace := c.OperatorNamespace(); namespace != "" {
		operator.NamespaceSelector = inNamespace(namespace)
	}
	o := object(&c.Home, "networking.k8s.io/v1", "NetworkPolicy", name)
	o.Content = from(tree{"spec": untyped(&networkingv1.NetworkPolicySpec{
		PodSelector: *own(label).PodSelector,
		PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress},
		Ingress: []networkingv1.NetworkPolicyIngressRule{
			letIn([]peer{own(serverLabel), own(keeperLabel)}),
			letIn(slices.Concat([]peer{own(jobLabel), operator}, clients), clientPorts...),
			letIn([]peer{{NamespaceSelector: inNamespace(c.Monitoring.ScrapeNamespace)}}, names.MetricsPort),
		},
	})}, []rule.Path{"name", "namespace", "operator", "networkPolicy", "monitoring.scrapeNamespace"}...)
	return o
}
