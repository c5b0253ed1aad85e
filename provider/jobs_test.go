package provider_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// eachJob calls check with every Job of every full input.
func eachJob(t *testing.T, check func(name string, job batchv1.JobSpec)) {
	count := 0
	for _, f := range load[[]full](t, "full.yaml") {
		for key, child := range f.view(t) {
			if strings.HasPrefix(key, "Job ") {
				check(f.Name+": "+key, spec.As[batchv1.Job](child).Spec)
				count++
			}
		}
	}
	require.Greater(t, count, 40)
}

// Pulumi's Kubernetes provider goes on waiting for a Job that a podFailurePolicy has ended, and shows no init container's message.
func TestPulumiCanSeeEveryJobFailAndWhy(t *testing.T) {
	eachJob(t, func(name string, job batchv1.JobSpec) {
		for _, rule := range job.PodFailurePolicy.Rules {
			assert.Equal(t, batchv1.PodFailurePolicyActionIgnore, rule.Action, name)
		}
		assert.Empty(t, job.Template.Spec.InitContainers, name)
		assert.True(t, *job.BackoffLimit == 0 || strings.HasSuffix(name, "bucket-preflight"), "%s is retried", name)
	})
}

func TestAJobReadsEachOfItsSettings(t *testing.T) {
	eachJob(t, func(name string, job batchv1.JobSpec) {
		program := job.Template.Spec.Containers[0].Command[2]
		for _, variable := range matches(`(?m)^: "\$\{(\w+):?\?is not set`, program) {
			assert.Greater(t, len(matches(`\b(`+variable+`)\b`, program)), 1, "%s does not read %s", name, variable)
		}
	})
}
