package plan

import (
	"fmt"
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// OverruledPolicy refuses to open the client ports to everyone if the user has a NetworkPolicy that limits who reaches the servers.
// NetworkPolicies are additive, so ours would undo that limit. own is the name of our policy, and pods has the labels of the servers' pods.
func OverruledPolicy(policies []networkingv1.NetworkPolicy, own string, pods []map[string]string) string {
	for _, policy := range policies {
		selector, err := metav1.LabelSelectorAsSelector(&policy.Spec.PodSelector)
		isForIngress := len(policy.Spec.PolicyTypes) == 0 || slices.Contains(policy.Spec.PolicyTypes, networkingv1.PolicyTypeIngress)
		if err == nil && policy.Name != own && isForIngress && slices.ContainsFunc(pods, func(pod map[string]string) bool { return selector.Matches(labels.Set(pod)) }) {
			return fmt.Sprintf("networkPolicy: the NetworkPolicy %s limits who reaches the servers, and this cluster's own would open the client ports to everyone beside it. "+
				"To keep that limit, add\n    networkPolicy: {enabled: true}\n  To open them all the same, add networkPolicy: {enabled: false}.", policy.Name)
		}
	}
	return ""
}
