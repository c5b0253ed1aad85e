package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

func TestUsersGetWhatIsDeclaredAndNoMore(t *testing.T) {
	p := newProgram(t, `{
		databases: [{name: events}], quotas: {few: {duration: 86400, queries: 3}},
		profiles: {reports: {readonly: 1, max_threads: 3, max_block_size: 77}, child: {profile: reports, max_block_size: 88}}}`)
	shop := anotherSite(t)
	p.putSecret("mounted", canary)
	p.putSecret("summed", strings.ToUpper(hashOf("summed password"))+"  -\n")
	users := func(revision int, more string) string {
		return fmt.Sprintf(`{users: [
			{name: app, database: events, grants: ["GRANT ALL ON events.*"], passwordRevision: %d, connectionSecret: {namespace: %s}},
			{name: reader, password: %q, profile: child, settings: {max_threads: 5}, grants: [GRANT ALL ON *.*]},
			{name: limited, passwordSha256Hex: %s, quota: few, grants: [GRANT ALL ON *.*]},
			{name: mounted, passwordSecretRef: {name: mounted, key: password}, grants: []},
			{name: summed, passwordSecretRef: {name: summed, key: password, sha256: true}, grants: [GRANT ALL ON *.*]}, %s]}`,
			revision, shop.namespace, canary, hashOf("hashed password"), more)
	}
	p.cluster.Set(users(1, `{name: far, grants: [], password: far password, networksIp: [192.0.2.0/24]}`))
	p.Outputs["passwords"] = "${analytics.passwords}"
	printed := p.Up("--diff")

	app := shop.from("analytics-user-app")
	app.answers("app\tevents", "SELECT currentUser(), currentDatabase()")
	app.answers("", "CREATE TABLE clicks ENGINE = MergeTree ORDER BY number AS SELECT 7 AS number")
	app.refuses("ACCESS_DENIED", "CREATE TABLE default.other (n Int) ENGINE = Log")
	reader := p.from("analytics-user-reader")
	reader.answers("7\t5\t88", "SELECT number, getSetting('max_threads'), getSetting('max_block_size') FROM events.clicks")
	reader.refuses("READONLY", "INSERT INTO events.clicks VALUES (8)")
	limited := p.as("limited", "hashed password")
	for range 3 {
		limited.answers("7", "SELECT * FROM events.clicks")
	}
	limited.refuses("QUOTA_EXCEEDED", "SELECT * FROM events.clicks")
	p.as("mounted", canary).refuses("ACCESS_DENIED", "SELECT * FROM events.clicks")
	p.as("summed", "summed password").answers("summed", "SELECT currentUser()")
	p.as("far", "far password").isShutOut()
	// The operator always allows localhost.
	login{p.site, firstServer, []string{"--user", "far", "--password", "far password"}}.answers("1", "SELECT 1")
	p.as("default", "").isShutOut()
	assert.Len(t, p.Output("passwords"), 4)

	t.Log("rotating one user, adding another and removing a third")
	p.cluster.Options = stack.Tree{"protect": true}
	p.Up()
	wasNeverAbsent := shop.watchSecret("analytics-user-app")
	p.restarts(0, users(2, `{name: late, grants: []}`))
	wasNeverAbsent()
	app.isShutOut()
	shop.from("analytics-user-app").answers("7", "SELECT * FROM clicks")
	p.as("late", p.Output("passwords").(stack.Tree)["late"].(string)).answers("late", "SELECT currentUser()")
	assert.Equal(t, "0", p.query("SELECT count() FROM system.users WHERE name = 'far'"))
	assert.Empty(t, p.kubectl("get", "secret", "analytics-user-far", "--ignore-not-found"))

	p.cluster.Options = nil
	p.hidesCanary(printed, p.Up("--refresh", "--diff"), p.Run("stack", "export"))
}

func TestAUserThatCannotWorkStopsInThePreflight(t *testing.T) {
	slow(t)
	p := newProgram(t, `{users: [{name: app, password: first password, grants: [GRANT ALL ON *.*]}]}`)
	p.ready()
	before, installed := p.starts(), p.kubectl("get", "chi", "analytics", "-o", "jsonpath={.metadata.generation}")
	mounted := func(key string) string {
		return `{users: [{name: app, passwordSecretRef: {name: source, key: ` + key + `}, grants: [GRANT ALL ON *.*]}]}`
	}
	p.cluster.Set(mounted("password"))
	p.fails("passwordSecretRef of user app is missing")
	for password, reason := range map[string]string{
		canary + "\n": "holds a line end", "\uFEFF" + canary: "starts with a byte-order mark",
		"Canaryü": "is too short", "Canary" + strings.Repeat("x", 251): "is too short or too long",
	} {
		p.putSecret("source", password)
		output := p.Fail(stack.Up()...)
		assert.Contains(t, output, "passwordSecretRef of user app "+reason)
		p.hidesCanary(output)
	}
	for edit, reason := range map[string]string{
		mounted("other"): "passwordSecretRef of user app is missing",
		`{users: [{name: app, grants: ["GRANT SELEKT ON *.*"]}]}`: "refuses users.*Syntax error",
		// It gets past the custom setting, which comes first.
		`{users: [{name: app, settings: {custom_a: "'a'", max_thread: 1}, grants: [GRANT ALL ON *.*]}], serverSettings: {custom_settings_prefixes: custom_}}`: "refuses users.*max_thread",
	} {
		p.cluster.Set(edit)
		p.fails(reason)
	}
	p.as("app", "first password").answers("1", "SELECT 1")
	assert.Equal(t, before, p.starts())
	assert.Equal(t, installed, p.kubectl("get", "chi", "analytics", "-o", "jsonpath={.metadata.generation}"))
}

func TestEveryHostFollowsAPasswordAndNoneTakesAnEmptyOne(t *testing.T) {
	slow(t)
	p := newProgram(t, `{replicas: 2, keeper: {replicas: 1}, timeout: 15m, databases: [{name: events, engine: Atomic}],
		users: [{name: app, database: events, password: first password, grants: [GRANT ALL ON *.*]}]}`)
	p.ready()
	login{p.site, firstServer, []string{"--host", p.hosts()[1]}}.isShutOut() // default, from an address that the operator allows
	rotate := func(restarts int, user, from, to string) {
		p.restarts(restarts, `{users: [{name: app, database: events, `+user+`, grants: [GRANT ALL ON *.*]}]}`)
		for _, host := range p.hosts() {
			p.as("app", to, "--host", host).answers("events", "SELECT currentDatabase()")
			p.as("app", from, "--host", host).isShutOut()
		}
	}
	rotate(0, "password: second password", "first password", "second password")

	var tries strings.Builder
	loop := p.command("exec", p.client(), "--", "sh", "-c", `until rm /tmp/stop 2>/dev/null; do for host in `+strings.Join(p.hosts(), " ")+`; do
		clickhouse-client --connect_timeout 1 --host $host --user app --password '' --query "SELECT 'let in'" 2>&1 | grep -o -m 1 'let in\|Authentication failed'
		done; sleep 0.2; done`)
	loop.Stdout = &tries
	require.NoError(t, loop.Start())
	p.putSecret("source", canary)
	rotate(1, "passwordSecretRef: {name: source, key: password}", "second password", canary)
	p.putSecret("source", "fourth password")
	rotate(1, "passwordSecretRef: {name: source, key: password}, passwordRevision: 2", canary, "fourth password")

	t.Log("a server that starts without the Secret")
	p.kubectl("delete", "secret", "source")
	p.kubectl("delete", "pod", firstServer)
	p.kubectl("wait", "pod", firstServer, "--for=create", "--timeout=3m")
	p.kubectl("wait", "pod", firstServer, "--for=condition=Ready", "--timeout=3m")
	login{p.site, firstServer, []string{"--user", "app"}}.isShutOut()

	p.kubectl("exec", p.client(), "--", "touch", "/tmp/stop")
	require.NoError(t, loop.Wait())
	assert.Greater(t, strings.Count(tries.String(), "Authentication failed"), 20)
	assert.NotContains(t, tries.String(), "let in")
}

func TestAReplicatedDatabaseAndSQLUsersReachEveryHost(t *testing.T) {
	slow(t)
	p := newProgram(t, `{replicas: 2, keeper: {replicas: 1}, timeout: 15m, replicateSqlUsers: true, databases: [{name: events, engine: Replicated}]}`)
	p.ready()
	first, second := p.hosts()[0], p.hosts()[1]
	p.query("CREATE TABLE events.clicks (n Int) ENGINE = ReplicatedMergeTree ORDER BY n", "--host", first)
	p.query("CREATE USER by_hand IDENTIFIED BY 'made by hand'", "--host", first)
	assert.Equal(t, "2", p.query("SELECT count() FROM clusterAllReplicas(events, system.tables) WHERE database = 'events'", "--host", second))
	p.as("by_hand", "made by hand", "--host", second).answers("1", "SELECT 1")
}
