package e2e

import (
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

// restarts applies an edit, which must restart each server that many times, and no Keeper.
func (p *program) restarts(times int, edit string) {
	p.t.Helper()
	want := p.starts()
	for pod := range maps.Keys(want) {
		if strings.HasPrefix(pod, "chi-") {
			want[pod] += times
		}
	}
	p.cluster.Set(edit)
	p.ready()
	got := p.starts()
	maps.DeleteFunc(got, func(pod string, _ int) bool { return want[pod] == 0 })
	assert.Equal(p.t, want, got, edit)
}

func (p *program) setting(name, host string) string {
	return p.query("SELECT value FROM system.server_settings WHERE name = '"+name+"'", "--host", host)
}

func TestAProtectedServerIsRestartedOnlyWhenAnEditNeedsIt(t *testing.T) {
	p := newProgram(t, `{}`)
	p.cluster.Options = stack.Tree{"protect": true}
	p.ready()
	rowsAreKept, oldClient := p.writeRows(), p.client()
	secret := p.kubectl("get", "secret", "analytics-user-admin", "-o", "jsonpath={.metadata.uid}")

	p.restarts(0, `{admin: {passwordRevision: "2"}, serverSettings: {max_concurrent_queries: 77}, storage: {size: 2Gi}}`)
	assert.Equal(t, "77", p.setting("max_concurrent_queries", p.hosts()[0]))
	assert.Equal(t, []string{"2Gi"}, p.list("pvc", "{.status.capacity.storage}"))
	_, err := p.try("exec", oldClient, "--", "clickhouse-client", "--query", "SELECT 1")
	require.ErrorContains(t, err, "Authentication failed")

	p.Run("refresh", "--preview-only", "--expect-no-changes")
	assert.Equal(t, p.kubectl("exec", firstServer, "--", "hostname"), p.Output("status").(stack.Tree)["hosts"].([]any)[0].(stack.Tree)["name"].(string)+"-0")

	p.cluster.Set(`{serverSettings: {mark_cache_size: 1000000}, probes: {startup: {periodSeconds: 2}}}`)
	assert.Contains(t, p.Run("preview"), "restart")
	p.restarts(1, `{}`)
	rowsAreKept()

	p.cluster.Options = nil
	p.restarts(0, `{admin: {passwordRevision: "2", connectionSecret: {prefix: DB_}}}`)
	assert.Equal(t, secret+" DB_CLUSTER DB_DB DB_HOST DB_HTTP_PORT DB_NATIVE_URL DB_PASSWORD DB_PORT DB_URL DB_USER",
		p.kubectl("get", "secret", "analytics-user-admin", "-o", "go-template={{.metadata.uid}}{{range $key, $_ := .data}} {{$key}}{{end}}"))
}

func TestAFileIsInEffectWhateverItsName(t *testing.T) {
	slow(t)
	p := newProgram(t, `{}`)
	p.ready()
	p.restarts(1, `{files: {config.d/dictionary-tuning.xml: <clickhouse><max_connections>77</max_connections></clickhouse>}}`)
	assert.Equal(t, "77", p.setting("max_connections", p.hosts()[0]))
}

func TestEachOfThreeRevisionsIsWaitedFor(t *testing.T) {
	slow(t)
	p := newProgram(t, `{replicas: 2, keeper: {replicas: 1}, serverSettings: {keep_alive_timeout: 11}, allowUnreplicatedTables: true, timeout: 15m}`)
	p.ready()
	rowsAreKept := p.writeRows()
	for _, value := range []string{"22", "11"} {
		p.restarts(1, `{serverSettings: {keep_alive_timeout: `+value+`}}`)
		assert.Equal(t, p.kubectl("get", "chi", "analytics", "-o", "jsonpath={.spec.taskID} Completed"),
			p.kubectl("get", "chi", "analytics", "-o", "jsonpath={.status.taskID} {.status.status}"))
		for _, host := range p.hosts() {
			assert.Equal(t, value, p.setting("keep_alive_timeout", host))
		}
	}

	t.Log("going back from a revision that only one host has")
	p.cluster.Set(`{serverSettings: {keep_alive_timeout: 33}}`)
	p.killDuring(`Step analytics-verify updating`)
	p.awaitAnswer("33", "SELECT value FROM system.server_settings WHERE name = 'keep_alive_timeout'", "--host", p.hosts()[0])
	p.cluster.Set(`{serverSettings: {keep_alive_timeout: 11}}`)
	p.ready()
	for _, host := range p.hosts() {
		assert.Equal(t, "11", p.setting("keep_alive_timeout", host))
	}

	p.restarts(0, `{reconcileId: again}`)
	p.restarts(0, `{replicas: 3}`)
	assert.Len(t, p.hosts(), 3)
	p.restarts(0, `{replicas: 2, allowChanges: ["replicas:3->2"]}`)
	assert.Len(t, p.hosts(), 2)
	assert.Len(t, p.volumes(), 4, "the removed replica's volume is retained")
	rowsAreKept()
}
