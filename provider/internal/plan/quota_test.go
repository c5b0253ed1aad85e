package plan_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
)

func TestAQuotaCountsTheNewPodsInPlaceOfTheOld(t *testing.T) {
	pod := func(memory string) corev1.PodSpec {
		return decode[corev1.PodSpec](t, `{containers: [{resources: {limits: {memory: `+memory+`}}}], initContainers: [{resources: {limits: {memory: 1Gi}}}]}`)
	}
	const used = `{limits.memory: 30Gi, memory: 30Gi, pods: 2, requests.storage: 2Gi, standard.storageclass.storage.k8s.io/requests.storage: 2Gi}`
	for _, c := range []struct {
		spec, memory, size string
		replicas           int
		want               string
	}{
		{`{hard: {limits.memory: 32Gi}}`, "16Gi", "1Gi", 2, ""},
		{`{hard: {limits.memory: 32Gi}}`, "17Gi", "1Gi", 2, "the ResourceQuota q allows 32Gi of limits.memory, and this update would bring the namespace to 34Gi"},
		{`{hard: {memory: 32Gi}}`, "15Gi", "1Gi", 3, "allows 32Gi of memory, .* 45Gi"},
		{`{hard: {limits.memory: 8Gi}}`, "10Gi", "1Gi", 2, ""},
		{`{hard: {pods: 2}}`, "1Gi", "1Gi", 3, "allows 2 of pods"},
		{`{hard: {standard.storageclass.storage.k8s.io/requests.storage: 3Gi}}`, "15Gi", "2Gi", 2, "allows 3Gi of standard.* 4Gi"},
		{`{hard: {limits.memory: 32Gi}, scopes: [Terminating]}`, "64Gi", "1Gi", 2, ""},
		{`{hard: {limits.memory: 32Gi}, scopes: [NotTerminating]}`, "64Gi", "1Gi", 2, "128Gi"},
		{`{hard: {limits.memory: 32Gi}, scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [high]}]}}`, "64Gi", "1Gi", 2, ""},
	} {
		w := twoReplicas()
		found := scene{}.workload(t, w)
		for _, old := range found.Pods {
			old.Spec = pod("15Gi")
		}
		w.Replicas, w.Size = c.replicas, c.size
		growth := plan.Growth{}
		growth.Add(w, pod(c.memory), found)
		got, _ := growth.Exceeded([]corev1.ResourceQuota{decode[corev1.ResourceQuota](t, `{metadata: {name: q}, spec: `+c.spec+`, status: {used: `+used+`}}`)}, "")
		assert.Equal(t, c.want == "", got == "", "%v: %s", c, got)
		assert.Regexp(t, c.want, got)
	}
}
