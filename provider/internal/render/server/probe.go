package server

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

func probe(c *spec.Cluster, p *spec.Probe) *corev1.Probe {
	if !p.Enabled {
		return nil
	}
	return &corev1.Probe{
		ProbeHandler:        corev1.ProbeHandler{HTTPGet: ping(c)},
		InitialDelaySeconds: int32(p.InitialDelaySeconds),
		PeriodSeconds:       int32(p.PeriodSeconds),
		TimeoutSeconds:      int32(p.TimeoutSeconds),
		FailureThreshold:    int32(p.FailureThreshold),
		SuccessThreshold:    int32(p.SuccessThreshold),
	}
}

func ping(c *spec.Cluster) *corev1.HTTPGetAction {
	if c.RequiresTLS() {
		return &corev1.HTTPGetAction{Path: "/ping", Port: intstr.FromInt32(names.HTTPSPort), Scheme: corev1.URISchemeHTTPS}
	}
	return &corev1.HTTPGetAction{Path: "/ping", Port: intstr.FromInt32(names.HTTPPort)}
}

func pingURL(c *spec.Cluster) string {
	get := ping(c)
	return fmt.Sprintf("%s://127.0.0.1:%d%s", strings.ToLower(string(cmp.Or(get.Scheme, corev1.URISchemeHTTP))), get.Port.IntVal, get.Path)
}

// overriddenPod is what overrides say of the pod templates, as text to search for a key in.
func overriddenPod(c *spec.Cluster) string {
	return fmt.Sprint(spec.As[struct {
		Spec struct{ Templates struct{ PodTemplates any } }
	}](c.Overrides.Installation).Spec.Templates.PodTemplates)
}

// ProbeURL is what the probes ask, as seen from inside the pod. It is empty if none is on, or if overrides may have changed them.
func ProbeURL(c *spec.Cluster) string {
	if strings.Contains(overriddenPod(c), "Probe:") || !c.Probes.Startup.Enabled && !c.Probes.Liveness.Enabled && !c.Probes.Readiness.Enabled {
		return ""
	}
	return pingURL(c)
}
