package lib_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

func TestJobsFollowThePodsTolerationsAndUser(t *testing.T) {
	r := harness.Built(t, harness.Cluster, `{replicas: 2, databases: [{name: a, engine: Atomic}],
		pod: {tolerations: [{key: dedicated, operator: Exists}], securityContext: {runAsUser: 5000}}, keeper: {pod: {securityContext: {runAsUser: 5000}}}}`)
	want, jobs := []any{harness.Tree{"key": "dedicated", "operator": "Exists"}}, 0
	assert.Equal(t, want, r.At(t, harness.CHK, harness.PodSpec+".tolerations"))
	attached := harness.Tree{"cluster": r.At(t, "outputs", "ref")}
	for _, r := range []*harness.Result{r, harness.Construct(t, harness.User, harness.With(t, harness.User, attached))} {
		for key := range r.Children {
			if key[:4] == "Job " {
				jobs++
				assert.Equal(t, want, r.At(t, key, "spec.template.spec.tolerations"), key)
				assert.EqualValues(t, 5000, r.At(t, key, "spec.template.spec.securityContext.runAsUser"), key)
			}
		}
	}
	assert.GreaterOrEqual(t, jobs, 3)
}

// eachJob calls check with every Job of every full input.
func eachJob(t *testing.T, check func(name string, job batchv1.JobSpec)) {
	count := 0
	for _, f := range harness.FullInputs(t) {
		for key, child := range f.View(t) {
			if strings.HasPrefix(key, "Job ") {
				check(f.Name+": "+key, spec.As[batchv1.Job](child).Spec)
				count++
			}
		}
	}
	require.Greater(t, count, 25)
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
