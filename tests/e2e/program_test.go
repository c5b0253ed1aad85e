package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

// program is a cluster named analytics, in a site of its own.
type program struct {
	site
	*stack.Stack
	cluster *stack.Resource
	// operator is nil unless the program has its own.
	operator *stack.Resource
}

// newProgram returns a program whose cluster the shared operator serves.
func newProgram(t *testing.T, inputs string) *program {
	requireKubernetes(t)
	t.Parallel()
	s, ref := suiteOperator.newSite(t)
	p := &program{site: s, Stack: stack.New(t)}
	// As a variable it is spelt as the examples spell the output of their own operator.
	p.Variables["operator"] = stack.Tree{"ref": ref}
	return p.withCluster(inputs)
}

// newProgramWithOperator is for a test that edits, stops, installs or looks at the operator. This one watches only the test's site.
func newProgramWithOperator(t *testing.T, inputs string) *program {
	p := &program{site: newSite(t), Stack: stack.New(t)}
	p.operator = addOperator(p.Stack, p.namespace).Set(`{watchNamespaces: [` + p.namespace + `]}`)
	return p.withCluster(inputs)
}

func (p *program) withCluster(inputs string) *program {
	p.cluster = p.add("analytics", "ClickHouseCluster", `{storage: {size: 1Gi}}`).Set(inputs)
	p.Outputs["status"] = "${analytics.status}"
	p.t.Cleanup(func() {
		// The lab goes as a whole. Elsewhere, what is outside the site would stay, such as an operator's cluster-wide objects.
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
