package e2e

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

// program is a cluster named analytics, and an operator of its own that watches only its site.
type program struct {
	site
	*stack.Stack
	operator, cluster *stack.Resource
}

func newProgram(t *testing.T, inputs string) *program {
	p := &program{site: newSite(t)}
	p.Stack = stack.New(t)
	p.operator = p.Add("operator", "ClickHouseOperator", fmt.Sprintf(
		`{name: %[1]s, namespace: %[1]s, watchNamespaces: [%[1]s], shared: false, metrics: {enabled: false}, crdHook: {enabled: false}}`, p.namespace))
	if !realImages {
		p.operator.Set(fmt.Sprintf(`{chart: {path: %q}}`, os.Getenv("LAB_CHART")))
	}
	p.cluster = p.add("analytics", "ClickHouseCluster", `{storage: {size: 1Gi}}`).Set(inputs)
	p.Outputs["status"] = "${analytics.status}"
	t.Cleanup(func() {
		// The lab goes as a whole. Elsewhere, the operator's cluster-wide objects would stay.
		if realImages {
			p.Destroy()
		}
	})
	return p
}

func (p *program) add(name, kind, inputs string) *stack.Resource {
	return p.Add(name, kind, fmt.Sprintf(`{operator: "${operator.ref}", namespace: %s, version: %q, timeout: 8m}`, p.namespace, version)).Set(inputs)
}

// onlyKeeper puts a ClickHouseKeeper in the cluster's place.
func (p *program) onlyKeeper(inputs string) *stack.Resource {
	return p.add("analytics", "ClickHouseKeeper", inputs)
}

// ready runs an update that must end with the cluster ready.
func (p *program) ready(flags ...string) {
	p.t.Helper()
	p.Up(flags...)
	require.Equal(p.t, "Ready", p.Output("status").(stack.Tree)["phase"])
}

// promptly is how soon after a failure `up` must end. It takes a few seconds, and one that misses the failure takes minutes.
const promptly = 30 * time.Second

// fails runs an update that must fail with one line that matches reason, and must not outlast a failed Job.
func (p *program) fails(reason string, flags ...string) {
	p.t.Helper()
	began := time.Now()
	output := p.Fail(stack.Up(flags...)...)
	ended := time.Now()
	require.Regexp(p.t, reason, output)
	for _, line := range p.list("jobs", `{.status.conditions[?(@.type=="Failed")].lastTransitionTime}`) {
		failed, err := time.Parse(time.RFC3339, line)
		require.NoError(p.t, err)
		if failed.After(began) {
			p.t.Logf("up ended %.0f s after its Job had failed", ended.Sub(failed).Seconds())
			assert.WithinDuration(p.t, failed, ended, promptly)
		}
	}
}
