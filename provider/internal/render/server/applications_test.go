package server_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

// application is the cluster of the manual's page for applications, and the blocks of that page by their language.
type application struct {
	*loopback.Network
	t      *testing.T
	blocks map[string][]string
}

func newApplication(t *testing.T, n *loopback.Network) application {
	page, err := os.ReadFile("../../../../docs/applications.md")
	require.NoError(t, err)
	a := application{n, t, map[string][]string{}}
	for _, language := range []string{"yaml", "yml", "sh", "sql"} {
		a.blocks[language] = harness.Matches("(?s)```"+language+"\n(.*?)```", string(page))
	}
	_, inputs, _ := strings.Cut(a.blocks["yaml"][0], "      replicas: 2\n")
	n.Up(loopback.TwoReplicas, inputs)
	n.Passes("analytics-databases")
	return a
}

// run runs a script among some files, with the connection Secret's variables, but for a host that is one of the replicas.
func (a application) run(host int, files map[string]string, script string) (string, error) {
	return a.Application(files, script, "CLICKHOUSE_HOST="+a.Address(host), "CLICKHOUSE_HTTP_PORT=8123", "CLICKHOUSE_USER=app",
		"CLICKHOUSE_PASSWORD=password-of-analytics-user-app", "CLICKHOUSE_DB=events", "DO_NOT_TRACK=1")
}

// onBoth returns the answer, or the name of the error, which must be the same on both replicas.
func (a application) onBoth(sql string) string {
	a.t.Helper()
	a.AwaitReplicas()
	var answers [2]string
	for host := range answers {
		answers[host] = as(a.Network, "app", host, sql)
		if names := harness.Matches(`\(([A-Z_]{8,})\)`, answers[host]); names != nil {
			answers[host] = names[0]
		}
	}
	assert.Equal(a.t, answers[0], answers[1], sql)
	return answers[0]
}

func TestDbtGivesTheRightRowsOnBothReplicasOrAnError(t *testing.T) {
	loopback.Slow(t)
	loopback.On(t, func(t *testing.T, n *loopback.Network) {
		a := newApplication(t, n)
		n.Query("CREATE TABLE events.clicks (id UInt64) ORDER BY id")
		profile, settings := a.blocks["yml"][0], a.blocks["yml"][1]
		project := func(profile, settings string) map[string]string {
			return map[string]string{
				"profiles.yml": profile, "dbt_project.yml": "name: shop\nprofile: analytics\n" + settings,
				"models/evens.sql": "{{ config(materialized='table') }} SELECT id FROM events.clicks WHERE id % 2 = 0",
				"models/seen.sql": "{{ config(materialized='incremental') }} SELECT id FROM events.clicks " +
					"{% if is_incremental() %} WHERE id > (SELECT max(id) FROM {{ this }}) {% endif %}",
				"models/total.sql": "{{ config(materialized='view') }} SELECT count() AS n FROM {{ ref('seen') }}",
			}
		}
		asItComes, _, _ := strings.Cut(profile, "      database_engine:")
		for host := range 2 {
			output, err := a.run(host, project(asItComes, ""), "dbt run")
			require.Error(t, err, output)
			assert.Contains(t, output, "TABLE ENGINE ON MergeTree")
			for _, model := range []string{"evens", "seen", "total"} {
				assert.Equal(t, "UNKNOWN_TABLE", a.onBoth("SELECT * FROM "+model))
			}
		}
		for round := range 3 {
			n.Query(fmt.Sprintf("INSERT INTO events.clicks SETTINGS insert_quorum = 2 SELECT number + %d FROM numbers(50)", 1+50*round))
			output, err := a.run(round%2, project(profile, settings), "dbt run")
			require.NoError(t, err, output)
			assert.Equal(t, fmt.Sprintf("%d\t%d\t%[2]d", 25*(round+1), 50*(round+1)),
				a.onBoth("SELECT (SELECT count() FROM evens), (SELECT uniqExact(id) FROM seen), n FROM total"))
		}
		assert.Empty(t, n.IsHealthy())
	}, loopback.Default)
}

func TestMigrationsRunOnceOnBothReplicasOrNotAtAll(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		a := newApplication(t, n)
		command := a.blocks["sh"][0]
		asItComes, _, _ := strings.Cut(command, " --migrations-table-engine")
		files := map[string]string{
			"migrations/001_table.sql": "CREATE TABLE clicks (n Int) ORDER BY n;", "migrations/002_rows.sql": "INSERT INTO clicks SELECT rand() % 2 FROM numbers(149);",
		}
		for host := range 2 {
			output, err := a.run(host, files, asItComes)
			require.Error(t, err, output)
			assert.Contains(t, output, "TABLE ENGINE ON MergeTree")
			assert.Equal(t, "UNKNOWN_TABLE", a.onBoth("SELECT count() FROM clicks"))
		}
		for host := range 2 {
			output, err := a.run(host, files, command)
			require.NoError(t, err, output)
			files["migrations/003_column.sql"] = "ALTER TABLE clicks ADD COLUMN v Int; ALTER TABLE clicks UPDATE v = v + 1 WHERE 1;"
		}
		assert.Equal(t, "149\t149", a.onBoth("SELECT count(), sum(v) FROM clicks"))

		t.Log("a write is read back on the other replica")
		statements := strings.Split(a.blocks["sql"][0], "\n")
		runs(t, n, "app", statements[0])
		assert.Equal(t, "150", as(n, "app", 1, statements[1]))
	})
}
