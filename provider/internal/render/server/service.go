package server

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

const serviceTemplateName = "service"

// serviceTemplate is nil where the operator's own Service will do.
func serviceTemplate(c *spec.Cluster) kube.Tree {
	if c.Service == nil && c.TLS == nil {
		return nil
	}
	given := c.ServiceOrDefault()
	service := corev1.ServiceSpec{
		Type: corev1.ServiceType(*given.Type), LoadBalancerSourceRanges: given.LoadBalancerSourceRanges,
		IPFamilyPolicy: (*corev1.IPFamilyPolicy)(given.IPFamilyPolicy),
	}
	if given.IsHeadless() {
		service.ClusterIP = corev1.ClusterIPNone
	}
	if !c.RequiresTLS() {
		service.Ports = append(service.Ports, kube.ServicePort("http", names.HTTPPort), kube.ServicePort("tcp", names.NativePort))
	}
	if c.TLS != nil {
		service.Ports = append(service.Ports, kube.ServicePort("https", names.HTTPSPort), kube.ServicePort("secureclient", names.SecureNativePort))
	}
	return kube.Tree{
		"name": serviceTemplateName, "generateName": names.Of(c).Service(), "spec": kube.Untyped(&service),
		"metadata": kube.Untyped(&metav1.ObjectMeta{Labels: given.Labels, Annotations: given.Annotations}),
	}
}
