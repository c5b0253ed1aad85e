package network_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/network"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

func TestAClientIsLetInToTheServersAndNotToKeeper(t *testing.T) {
	c := &spec.Cluster{
		Installation: spec.Installation{Name: "analytics", Namespace: "obs"}, Monitoring: &spec.Monitoring{},
		NetworkPolicy: &spec.NetworkPolicy{AllowFrom: []spec.Peer{{PodLabels: map[string]string{"app": "shop"}}}},
	}
	client := networkingv1.NetworkPolicyPeer{
		PodSelector: kube.Selector(map[string]string{"app": "shop"}), NamespaceSelector: kube.Selector(map[string]string{"kubernetes.io/metadata.name": "obs"}),
	}
	peers := func(policy kube.Object) (all []networkingv1.NetworkPolicyPeer) {
		for _, ingress := range spec.As[networkingv1.NetworkPolicy](policy.Content.Value).Spec.Ingress {
			all = append(all, ingress.From...)
		}
		return all
	}
	assert.Contains(t, peers(network.ServerPolicy(c)), client)
	assert.NotContains(t, peers(network.KeeperPolicy(c)), client)
}
