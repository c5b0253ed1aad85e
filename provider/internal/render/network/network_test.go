package network_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

// openTo lists those of some ports that a policy opens to pods of a namespace which have no label.
func openTo(policy any, namespace string) (open []int32) {
	for _, port := range []int32{2181, 8123, 8888, 9000, 9004, 9009, 9100, 9363, 9440, 9444, 9999} {
		if slices.ContainsFunc(spec.As[networkingv1.NetworkPolicy](policy).Spec.Ingress, func(rule networkingv1.NetworkPolicyIngressRule) bool {
			isPeer := len(rule.From) == 0 || slices.ContainsFunc(rule.From, func(peer networkingv1.NetworkPolicyPeer) bool {
				hasNoLabel := peer.PodSelector == nil || len(peer.PodSelector.MatchLabels)+len(peer.PodSelector.MatchExpressions) == 0
				return hasNoLabel && peer.NamespaceSelector != nil && peer.NamespaceSelector.MatchLabels["kubernetes.io/metadata.name"] == namespace
			})
			return isPeer && (len(rule.Ports) == 0 || slices.ContainsFunc(rule.Ports, func(p networkingv1.NetworkPolicyPort) bool {
				return p.Port.IntVal == port || p.EndPort != nil && p.Port.IntVal <= port && port <= *p.EndPort
			}))
		}) {
			open = append(open, port)
		}
	}
	return open
}

func TestAStrangerReachesNoMoreThanTheClientPorts(t *testing.T) {
	view := func(kind, inputs string) harness.Tree { return harness.Built(t, kind, inputs).View(harness.Revealed) }
	const servers, keeper = "NetworkPolicy analytics-servers", "NetworkPolicy analytics-keeper"
	least, allowing := view(harness.Cluster, `{replicas: 2}`), view(harness.Cluster, `{replicas: 2, networkPolicy: {allowFrom: [{namespace: shop}]}}`)
	assert.Equal(t, []int32{2181, 8123, 8888, 9000, 9004, 9100, 9440, 9444, 9999}, openTo(least[servers], "stranger"), "all but fetches and metrics")
	assert.Contains(t, openTo(least[servers], "monitoring"), int32(9363))
	assert.Empty(t, openTo(allowing[servers], "stranger"))
	assert.Equal(t, []int32{8123, 9000, 9440}, openTo(allowing[servers], "shop"))
	for _, policy := range []any{least[keeper], allowing[keeper], view(harness.Keeper, `{}`)[keeper]} {
		assert.NotNil(t, policy)
		assert.Empty(t, openTo(policy, "shop"))
	}

	manifests := harness.Built(t, harness.Operator, `{monitoring: {scrapeNamespace: metrics}}`).At(t, "Release analytics-release", "values.additionalResources").([]any)
	operator := harness.Parse(t, fmt.Sprint(manifests[slices.IndexFunc(manifests, func(m any) bool { return strings.Contains(fmt.Sprint(m), "NetworkPolicy") })]))
	assert.Empty(t, openTo(operator, "monitoring"))
	assert.Subset(t, openTo(operator, "metrics"), []int32{8888, 9999})
}
