package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

// application is a second stack, with a namespace of its own.
type application struct {
	site
	*stack.Stack
}

func (p *program) newApplication() application {
	p.Outputs["ref"] = "${analytics.ref}"
	a := application{anotherSite(p.t), stack.New(p.t)}
	a.Refer("platform", p.Stack)
	return a
}

func (a application) add(name, kind, inputs string) *stack.Resource {
	return a.Add(name, kind, `{cluster: '${platform.outputs["ref"]}', timeout: 5m}`).Set(inputs)
}

func (a application) addUser(inputs string) *stack.Resource {
	return a.add("app", "ClickHouseUser", `{grants: [GRANT ALL ON *.*], connectionSecret: {name: login, namespace: `+a.namespace+`}}`).Set(inputs)
}

func (a application) fails(reason string) {
	a.t.Helper()
	require.Regexp(a.t, reason, a.Fail(stack.Up()...))
}

func TestAnApplicationsStackHasAUserAndASchema(t *testing.T) {
	p := newProgram(t, `{version: "`+olderVersion+`", databases: [{name: events}], profiles: {small: {max_threads: 3}}}`)
	shop := p.newApplication()
	p.ready()
	before := p.starts()
	user := shop.addUser(`{database: events, profile: small, grants: ["GRANT SELECT ON events.*"]}`)
	statements := func(more string) string {
		return `{statements: ["CREATE TABLE runs (n Int) ENGINE = MergeTree ORDER BY n", "INSERT INTO runs VALUES (1)", ` + more + `]}`
	}
	schema := shop.add("tables", "ClickHouseSchema", `{database: events}`).Set(statements(""))
	shop.Run("up", "--yes")
	generated := shop.from("login")
	generated.answers("app\t3\t1", "SELECT currentUser(), getSetting('max_threads'), sum(n) FROM runs")
	generated.refuses("ACCESS_DENIED", "DROP TABLE runs")
	assert.Equal(t, before, p.starts())
	p.Run("up", "--yes", "--refresh", "--expect-no-changes")

	t.Log("an upgrade of the cluster")
	p.restarts(1, `{version: "`+version+`"}`)
	shop.Run("up", "--yes", "--refresh", "--expect-no-changes")
	p.kubectl("delete", "jobs", "--all")
	shop.Up("--refresh")
	generated.answers("1", "SELECT sum(n) FROM runs")

	t.Log("a password source, and a statement that fails")
	shop.putSecret("source", canary+"\n")
	user.Set(`{passwordSource: {name: source, key: password}}`)
	schema.Set(statements(`"INSERT INTO runs VALUES (10)", "INSERT INTO missing VALUES (1)", "INSERT INTO runs VALUES (100)"`))
	failed := shop.Fail(stack.Up()...)
	assert.Regexp(t, `statements\[3\]: Code: 60.*events.missing`, failed)
	p.query("CREATE TABLE events.missing (n Int) ENGINE = Log")
	printed := shop.Up("--diff", "--refresh")
	p.as("app", canary).answers("111", "SELECT sum(n) FROM runs")
	shop.from("login").answers("1", "SELECT * FROM missing")
	generated.isShutOut()
	p.Up("--refresh")
	p.hidesCanary(failed, printed, shop.Run("stack", "export"), p.Run("stack", "export"))

	t.Log("the cluster's stack cannot go first")
	assert.Regexp(t, `still has a ClickHouseUser of another stack: app .*test-\w+/test`, p.destroyFails())
	shop.from("login").answers("1", "SELECT 1")

	shop.Destroy()
	assert.Equal(t, "0", p.query("SELECT count() FROM system.users WHERE name = 'app'"))
	assert.Equal(t, "111", p.query("SELECT sum(n) FROM events.runs"))
}

func TestAUserSwitchesBetweenPasswordsAndOutlivesItsCluster(t *testing.T) {
	slow(t)
	p := newProgram(t, `{}`)
	shop := p.newApplication()
	p.ready()
	before, last := p.starts(), "no password yet"
	user := shop.addUser(`{}`)
	shop.Outputs["password"] = "${app.password}"
	becomes := func(want, edit string) {
		t.Helper()
		user.Set(edit)
		shop.Run("up", "--yes")
		password := shop.Output("password").(string)
		require.Regexp(t, want, password)
		p.as("app", password).answers("1", "SELECT 1")
		p.as("app", last).isShutOut()
		shop.from("login").answers("app", "SELECT currentUser()")
		last = password
	}
	const generated = "^[A-Za-z0-9]{32}$"
	becomes(generated, `{}`)
	wasNeverAbsent := shop.watchSecret("login")
	becomes("^given password$", `{password: given password}`)
	becomes(generated, `{password: null}`)
	becomes(generated, `{passwordRevision: 2}`)
	shop.Resources["source"] = &stack.Resource{Type: "kubernetes:core/v1:Secret", Properties: stack.Parse(t,
		`{metadata: {name: own, namespace: `+shop.namespace+`}, stringData: {password: of this program}}`)}
	becomes("^of this program$", `{passwordSource: {name: "${source.metadata.name}", key: password}}`)
	shop.putSecret("source", "first in source")
	becomes("^first in source$", `{passwordSource: {name: source, key: password}}`)
	shop.putSecret("source", "second in source")
	becomes("^second in source$", `{}`)
	wasNeverAbsent()
	assert.Equal(t, before, p.starts())

	t.Log("the cluster is made again")
	cluster := p.cluster
	dropCluster := func() {
		delete(p.Resources, "analytics")
		outputs := p.Outputs
		p.Outputs = map[string]string{"ref": p.Output("ref").(string)}
		follow(t, p.Stack, p.Fail(stack.Up()...), "If that stack is gone, run")
		p.Up()
		p.Resources["analytics"], p.Outputs = cluster, outputs
	}
	dropCluster()
	p.ready()
	shop.Up()
	shop.from("login").answers("app", "SELECT currentUser()")

	t.Log("the cluster goes first")
	dropCluster()
	assert.Contains(t, shop.Fail(stack.Up("--refresh")...), "there is no cluster analytics")
	user.Set(`{grants: []}`)
	shop.fails("there is no cluster analytics")
	p.Destroy()
	shop.Run("destroy", "--yes", "--refresh")
	assert.Empty(t, p.list("chi,statefulsets", "{.metadata.name}"))
	assert.Empty(t, shop.kubectl("get", "secret", "login", "--ignore-not-found"))
}

func TestAUserThatIsRefusedStaysAsItWas(t *testing.T) {
	slow(t)
	p := newProgram(t, `{users: [{name: own, grants: [GRANT ALL ON *.*]}], profiles: {small: {max_threads: 3}}}`)
	shop, rival := p.newApplication(), p.newApplication()
	p.ready()
	user := shop.addUser(`{password: first password, profile: small}`)
	shop.Up()
	installed := p.kubectl("get", "chi", "analytics", "-o", "jsonpath={.metadata.generation}")

	shop.putSecret("short", "Canary")
	for edit, reason := range map[string]string{
		`{passwordSource: {name: absent, key: password}}`: `there is no Secret \S*absent`,
		`{passwordSource: {name: short, key: other}}`:     `passwordSource: Secret \S+/short has no key "other"`,
		`{passwordSource: {name: short, key: password}}`:  `passwordSource: the password in Secret \S+/short is too short`,
		`{name: own}`:                       "name: the cluster declares this user itself",
		`{profile: large}`:                  "profile: is not one of the cluster's profiles",
		`{quota: hourly}`:                   "quota: is not one of the cluster's quotas",
		`{grants: ["GRANT SELEKT ON *.*"]}`: "refuses the grants or settings.*Syntax error",
	} {
		user.Set(`{password: null, passwordSource: null, name: null, profile: small, quota: null, grants: []}`).Set(edit)
		shop.fails(reason)
	}
	rival.addUser(`{password: first password}`)
	rival.fails(`name: this user belongs to the ClickHouseUser test-\w+/test/app`)
	rival.Destroy()
	p.cluster.Set(`{users: [{name: app, grants: [GRANT ALL ON *.*]}]}`)
	p.fails("users: app belongs to a ClickHouseUser")
	p.cluster.Set(`{users: [{name: own, grants: [GRANT ALL ON *.*]}], profiles: null}`)
	p.fails("A ClickHouseUser of this cluster would no longer load.*small")

	assert.Equal(t, installed, p.kubectl("get", "chi", "analytics", "-o", "jsonpath={.metadata.generation}"))
	shop.from("login").answers("app\t3", "SELECT currentUser(), getSetting('max_threads')")
	p.as("app", "first password").answers("1", "SELECT 1")
}

func TestAStatementThatWasCutOffIsNotRunAgain(t *testing.T) {
	slow(t)
	p := newProgram(t, `{replicas: 2, keeper: {replicas: 1}, allowUnreplicatedTables: true, timeout: 15m}`)
	shop := p.newApplication()
	p.ready()
	const create, long = "CREATE TABLE runs (n Int) ENGINE = Log", "INSERT INTO runs SELECT sleepEachRow(1) FROM numbers(%d) SETTINGS max_block_size = 1"
	schema := shop.add("tables", "ClickHouseSchema", `{database: absent, statements: [SELECT 1]}`)
	shop.fails("database: does not exist")

	t.Log("Pulumi is killed, and the statement goes on")
	schema.Set(fmt.Sprintf(`{database: null, statements: [%q, %q]}`, create, fmt.Sprintf(long, 40)))
	first, second := []string{"--host", p.hosts()[0]}, []string{"--host", p.hosts()[1]}
	(&program{site: shop.site, Stack: shop.Stack}).killDuring(`Step tables-schema creating .*is running`)
	shop.Up()
	assert.Equal(t, "40", p.query("SELECT count() FROM runs", first...))
	const record = "SELECT arraySort(groupArray(name)) FROM system.tables WHERE database = 'pulumi_schema'"
	assert.Contains(t, p.query(record, second...), "entry_")
	assert.Equal(t, p.query(record, first...), p.query(record, second...))

	t.Log("the server is stopped")
	schema.Set(fmt.Sprintf(`{statements: [%q, %q]}`, create, fmt.Sprintf(long, 600)))
	up := shop.Command(stack.Up()...)
	require.NoError(t, up.Start())
	p.awaitAnswer("1", "SELECT count() FROM system.processes WHERE startsWith(query, 'INSERT')", first...)
	p.kubectl("delete", "pod", firstServer, "--grace-period=1")
	require.Error(t, up.Wait(), "the update waits for the server, and then finds the statement cut off")
	shop.fails(`statements\[1\]: was cut off`)
}
