package operator_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/harness"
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
