package e2e

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const firstMember = "chk-analytics-keeper-0-0-0"

// When the operator ends its work on a Keeper, it reports the newest revision as Completed, and not the one that it has worked on.
// It would find a later edit of the pod by itself, but never one of a setting.
func TestAnEditOfAKeeperThatTheOperatorIsAtWorkOnWaitsItsTurn(t *testing.T) {
	slow(t)
	keeper := func(env, settings string) string {
		return `{keeper: {enabled: true, replicas: 1, pod: {env: [{name: EDIT, value: ` + env + `}]}, settings: {` + settings + `}}}`
	}
	p := newProgram(t, keeper("a", ""))
	p.ready()
	finalizers := func(list string) {
		p.kubectl("patch", "pod", firstMember, "--type", "merge", "--patch", `{"metadata": {"finalizers": `+list+`}}`)
	}

	finalizers(`["lab.test/hold"]`)
	p.cluster.Set(keeper("b", ""))
	p.killDuring(`Step analytics-keeper updating`)
	p.kubectl("wait", "pod", firstMember, "--for=jsonpath={.metadata.deletionTimestamp}", "--timeout=2m")

	p.cluster.Set(keeper("b", "keeper_server/coordination_settings/snapshot_distance: 54321"))
	output, err := p.upWatching("still at work on an earlier change of Keeper", func(*os.Process, []string) { finalizers("null") })
	require.NoError(t, err, output)
	assert.Equal(t, "b", p.kubectl("get", "pod", firstMember, "-o", `jsonpath={.spec.containers[0].env[?(@.name=="EDIT")].value}`))
	assert.Contains(t, p.kubectl("get", "configmaps", "--selector", "clickhouse-keeper.altinity.com/chk", "-o", "yaml"), "54321")
}
