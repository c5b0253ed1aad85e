package operator_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

func TestOperatorWatchesExactNames(t *testing.T) {
	for keys, want := range map[string][]any{
		`{}`:                            {".*"},
		`{watchNamespaces: [prod]}`:     {"prod"},
		`{watchNamespaces: [prod, qa]}`: {"^prod$", "^qa$"},
	} {
		assert.Equal(t, want, harness.Built(t, harness.Operator, keys).At(t, "Release analytics-release", "values.watchNamespaces"))
	}
}

func TestTheOperatorsVariablesAreMergedByName(t *testing.T) {
	r := harness.Built(t, harness.Operator, `{customValues: {operator: {env: [{name: OPERATOR_K8S_CLIENT_QPS_LIMIT, value: "7"}, {name: MINE, value: a}]}}}`)
	assert.Equal(t, harness.Parse(t, `env: [{name: OPERATOR_K8S_CLIENT_QPS_LIMIT, value: "7"}, {name: OPERATOR_K8S_CLIENT_BURST_LIMIT, value: "200"},
		{name: MINE, value: a}]`)["env"], r.At(t, "Release analytics-release", "values.operator.env"))
}

func TestARemovedValueLeavesOursAndGoesToHelmAsANull(t *testing.T) {
	r := harness.Built(t, harness.Operator, `{customValues: {podSecurityContext: {runAsUser: _remove_}, podLabels: {a: b}}}`)
	assert.NotContains(t, r.At(t, "Release analytics-release", "values.podSecurityContext"), "runAsUser")
	file := r.Children["Release analytics-release"].Inputs["valueYamlFiles"].ArrayValue()[0].AssetValue()
	assert.JSONEq(t, `{"podSecurityContext": {"runAsUser": null}}`, file.Text)
}

const reconcile = `values.configs.files["config.yaml"].reconcile`

// The operator waits for a replica's queries to end, and then for it to start. A wait that gave up sooner could not pass on its reason.
func TestTheDefaultTimeoutOutlastsTheOperator(t *testing.T) {
	oneWait := harness.Built(t, harness.Operator, `{}`).At(t, "Release analytics-release", reconcile+".statefulSet.update.timeout").(float64)
	for inputs, waits := range map[string]float64{`{}`: 1, `{replicas: 2}`: 4, `{shards: 2, replicas: 3}`: 12} {
		deadline, err := time.ParseDuration(harness.Built(t, harness.Cluster, inputs).Children["Step analytics-verify"].Request.GetCustomTimeouts().GetUpdate())
		require.NoError(t, err)
		assert.Greater(t, deadline.Seconds(), waits*oneWait, inputs)
	}
}
