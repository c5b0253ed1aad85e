package step_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

const rights = "analytics-rights"

// as returns a user's answer, or its error.
func as(n *loopback.Network, user string, host int, sql string) string {
	answer, err := n.AskAs(user, "password-of-analytics-user-"+user, host, sql)
	if err != nil {
		return err.Error()
	}
	return answer
}

func filtered(grants, filters string) string {
	return `{users: [{name: north, grants: ["GRANT ALL ON default.*"` + grants + `], rowFilters: {default.sales: "n < 3 -- why"` + filters + `}},
		{name: all, grants: [GRANT SELECT ON default.*]}]}`
}

func TestAFilteredUserSeesNoHiddenRowThroughAnyObjectOrPolicy(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		apply := func(inputs string) {
			n.Cluster(inputs)
			n.Deliver()
			n.Passes(verify)
			n.Passes(rights)
		}
		n.Up(filtered("", ""))
		n.Passes(rights)
		objects := map[string]string{
			"copy":    "MATERIALIZED VIEW copy ENGINE = MergeTree ORDER BY n POPULATE AS SELECT * FROM sales",
			"definer": "VIEW definer DEFINER = admin SQL SECURITY DEFINER AS SELECT * FROM sales",
			"buffer":  "TABLE buffer AS sales ENGINE = Buffer(default, sales, 1, 1, 1, 1, 1, 1, 1)",
			"merged":  "TABLE merged AS sales ENGINE = Merge(default, '^sales$')",
			"spread":  "TABLE spread AS sales ENGINE = Distributed(cluster, default, sales)",
			"later":   "TABLE later ENGINE = Log AS SELECT * FROM sales",
		}
		n.Query("CREATE TABLE sales (n Int) ENGINE = MergeTree ORDER BY n AS SELECT * FROM numbers(10)")
		for _, definition := range objects {
			n.Query("CREATE " + definition)
		}
		seesNoMore := func() {
			t.Helper()
			assert.Equal(t, "3", as(n, "north", 0, "SELECT count() FROM sales"))
			for name := range objects {
				assert.Equal(t, "0", as(n, "north", 0, "SELECT countIf(n >= 3) FROM "+name), name)
				assert.Equal(t, "10", as(n, "all", 0, "SELECT count() FROM "+name), name)
			}
		}
		seesNoMore()
		n.Query("CREATE ROW POLICY others ON sales USING 1 TO ALL")
		seesNoMore()
		assert.Contains(t, as(n, "north", 0, "DROP ROW POLICY pulumi_filter_north ON sales"), "ACCESS_DENIED")
		assert.Empty(t, n.IsHealthy())

		t.Log("a policy on what was made since the last update is red until the next has closed it")
		n.Query("CREATE ROW POLICY newer ON later USING 1 TO ALL")
		assert.Regexp(t, "An update would fail now.* the row policy newer shows north rows of default.later.* reconcileId", n.Look().Warnings)
		n.Passes(rights)
		seesNoMore()
		assert.Empty(t, n.IsHealthy())

		t.Log("a policy on the whole database shows nothing, and is red as it would open the next table")
		n.Query("CREATE ROW POLICY everything ON default.* USING 1 TO ALL")
		seesNoMore()
		assert.Regexp(t, "An update would fail now.* the row policy everything would show north .* TO ALL EXCEPT north", n.Look().Warnings)
		n.Query("ALTER ROW POLICY everything ON default.* TO ALL EXCEPT north")
		assert.Empty(t, n.IsHealthy())

		t.Log("an engine that takes no filter is red until it is out of reach")
		for _, engine := range []string{"Join(ANY, LEFT, n)", "Set"} {
			n.Query("CREATE TABLE lookup (n Int, v Int) ENGINE = " + engine)
			assert.Contains(t, n.Look().Warnings, "north can look rows up in default.lookup, as joinGet and IN take no filter")
			n.Query("DROP TABLE lookup")
		}
		n.Query("CREATE TABLE lookup ENGINE = EmbeddedRocksDB PRIMARY KEY n AS SELECT n, n AS v FROM sales")
		assert.Contains(t, n.Look().Warnings, `Add "REVOKE SELECT, dictGet ON default.lookup"`)
		const revoked = `, "REVOKE SELECT, dictGet ON default.lookup"`
		apply(filtered(revoked, `, default.spread: "n < 2"`))
		assert.Contains(t, as(n, "north", 0, "SELECT v FROM (SELECT toInt32(7) AS n) AS l JOIN lookup USING n"), "ACCESS_DENIED")
		assert.Contains(t, n.Look().Warnings, "on the Distributed table default.spread. Put it on the local table")
		apply(filtered(revoked, `, default.later: "n = 9"`))
		assert.Equal(t, "3\t9", as(n, "north", 0, "SELECT (SELECT count() FROM spread), (SELECT n FROM later)"))
		assert.Empty(t, n.IsHealthy())

		apply(`{users: [{name: north, grants: [GRANT SELECT ON default.*]}]}`)
		assert.Equal(t, "10\t10", as(n, "north", 0, "SELECT (SELECT count() FROM sales), (SELECT count() FROM copy)"))
	})
}

// asReleased has the servers and the API show an installation without what the defaults of this release add.
func asReleased(n *loopback.Network) {
	running := n.API.Installation("Completed").(map[string]any)
	configuration := running["spec"].(map[string]any)["configuration"].(map[string]any)
	delete(configuration["files"].(map[string]any), "users.d/pulumi-engines.xml")
	delete(configuration["settings"].(map[string]any), "access_control_improvements/table_engines_require_grant")
	n.API.Answer("analytics", func(*http.Request) any { return running })
}

func TestAPreviewFailsWithTheLineToAddWhereADefaultWouldStopAnApplication(t *testing.T) {
	loopback.Slow(t)
	// This is how release 0.2.0 declared a filter.
	const before = `{allowUnreplicatedTables: true, files: {users.d/north.xml: "<clickhouse><users><north><no_password/><grants><query>GRANT SELECT ON default.*</query></grants>
		<databases><default><sales><filter>n = 1</filter></sales></default></databases></north></users></clickhouse>"}}`
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up(loopback.TwoReplicas, before)
		asReleased(n)
		refusal := func(inputs string) string {
			n.Cluster(loopback.TwoReplicas, inputs)
			if err := n.Look().Err; err != nil {
				return err.Error()
			}
			return ""
		}
		n.On(0, "CREATE TABLE sales ON CLUSTER cluster (n Int) ENGINE = ReplicatedMergeTree ORDER BY n")
		assert.Empty(t, refusal(`{}`))
		n.On(1, "CREATE TABLE schema_versions (n Int) ENGINE = MergeTree ORDER BY n")
		assert.Regexp(t, `(?s)default.schema_versions.*\n +allowUnreplicatedTables: true\n`, refusal(`{}`))
		assert.Empty(t, refusal(`{allowUnreplicatedTables: true}`))
		assert.Empty(t, refusal(`{allowUnreplicatedTables: false}`))

		const app = `{allowUnreplicatedTables: true, users: [{name: app, grants: [GRANT ALL ON default.*, LINE]}]}`
		n.On(0, "CREATE TABLE fed (n Int) ENGINE = Executable('feed.sh', TSV)")
		assert.Regexp(t, `default.fed .*\n +- GRANT TABLE ENGINE ON Executable`, refusal(strings.Replace(app, "LINE", "", 1)))
		assert.Empty(t, refusal(strings.Replace(app, "LINE", "GRANT TABLE ENGINE ON Executable", 1)))
		n.On(0, "DROP TABLE fed")

		assert.Contains(t, refusal(`{allowUnreplicatedTables: true, monitoring: {enabled: true}}`), "scrapeNamespace: <the namespace of Prometheus>")
		assert.Empty(t, refusal(`{allowUnreplicatedTables: true, monitoring: {enabled: true, scrapeNamespace: obs}}`))

		const north = `{allowUnreplicatedTables: true, users: [{name: north, grants: [GRANT SELECT ON default.*], rowFilters: {default.sales: n = 1, LINE}}]}`
		said := refusal(strings.Replace(north, "LINE", "", 1))
		require.Contains(t, said, "rowFilters: a filter now hides every row of the other tables")
		assert.Empty(t, refusal(strings.Replace(north, "LINE", said[strings.LastIndex(said, "\n"):], 1)))
	})
}
