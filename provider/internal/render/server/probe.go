package server

import (
	"cmp"
	"fmt"
	"slices"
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

// startupProbe returns the startup probe. With the default timing it probes every second, and allows the same total time. A server
// usually starts within a few seconds, and would otherwise stay out of the Service until the next probe. If the inputs or overrides
// change the timing, it is used as given.
func startupProbe(c *spec.Cluster) *corev1.Probe {
	p := probe(c, c.Probes.Startup)
	if p != nil && p.PeriodSeconds == spec.ProbePeriod && p.FailureThreshold == spec.StartupTries && !overridesField(c, "startupProbe", "periodSeconds", "failureThreshold") {
		p.PeriodSeconds, p.FailureThreshold = 1, spec.ProbePeriod*spec.StartupTries
	}
	return p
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

// probeActions are the fields of a probe that say what it does. The others say when.
var probeActions = []string{"exec", "grpc", "httpGet", "tcpSocket"}

// overridesField says whether overrides remove a block of the server's container, or set or remove one of some fields in that block.
func overridesField(c *spec.Cluster, block string, fields ...string) bool {
	for _, template := range spec.OverriddenPodTemplates(c.Overrides.Installation) {
		for _, container := range template.Spec.Containers {
			value, isThere := container[block]
			if !isThere || container["name"] != spec.ServerContainer {
				continue
			}
			given, _ := value.(spec.Shape)
			if value == nil || slices.ContainsFunc(fields, func(field string) bool { _, isSet := given[field]; return isSet }) {
				return true
			}
		}
	}
	return false
}

// ProbeURL is what the probes ask, as seen from inside the pod. It is empty if none is on, or if overrides change what one does.
func ProbeURL(c *spec.Cluster) string {
	isOverridden := slices.ContainsFunc([]string{"startupProbe", "livenessProbe", "readinessProbe"}, func(probe string) bool {
		return overridesField(c, probe, probeActions...)
	})
	if isOverridden || !c.Probes.Startup.Enabled && !c.Probes.Liveness.Enabled && !c.Probes.Readiness.Enabled {
		return ""
	}
	return pingURL(c)
}
