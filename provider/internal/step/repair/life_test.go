package repair_test

import (
	_ "embed"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

// telemetry has the kinds of table, view and name that applications for logs and for product analytics make.
//
//go:embed testdata/telemetry.sql
var telemetry string

func TestAnApplicationsTablesKeepTheirRowsThroughEveryStep(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.StartStore()
		inputs := func(more string) []string {
			return []string{hasKeeper, loopback.Store, `{replicateTables: true, replicateSqlUsers: true, backup: {schedule: "@daily", prefix: source, drill: {schedule: "@weekly"}},
				admin: {settings: {allow_experimental_json_type: 1, allow_experimental_dynamic_type: 1, allow_experimental_variant_type: 1}}}`, more}
		}
		n.Create(inputs("{}")...)
		n.On(0, strings.Split(strings.TrimSpace(telemetry), ";\n")...)
		// The last part is like the first, and only their order says which value counts. Past ten parts, that of their names is another.
		for i := range 12 {
			n.Query(fmt.Sprintf("INSERT INTO product.latest (id, value) VALUES (1, %d)", i%11))
		}
		rows := n.Contents(0)
		same := func(step string, hosts int) {
			t.Helper()
			for host := range hosts {
				require.Equal(t, rows, n.Contents(host), "%s, on host %d", step, host)
				seen, err := n.AskAs("support", "support", host, "SELECT count(id) FROM product.accounts FINAL")
				require.NoError(t, err, step)
				assert.Equal(t, "10", seen, step)
			}
		}
		samples := 600
		insert := func(host int, into string) {
			t.Helper()
			samples++
			n.On(host, fmt.Sprintf("INSERT INTO metrics.%s VALUES ('2021-03-01 00:00:00', 's', %d)", into, samples))
			n.OnEach(strings.Repeat(fmt.Sprint(samples, "\t"), 3)+"2", "SELECT (SELECT count() FROM metrics.samples), (SELECT sum(seen) FROM metrics.minutes), "+
				"(SELECT sum(whole) FROM metrics.a_day), (SELECT count() FROM product.pings)")
			rows = n.Contents(0)
		}

		n.Query("INSERT INTO product.held_pings VALUES (1), (2)")
		assert.Empty(t, n.Update(inputs("{replicas: 2}")...))
		n.Query("OPTIMIZE TABLE product.held_pings")
		n.AwaitReplicas()
		// The next insert counts these.
		rows["`product`.`pings`"] = n.Contents(0)["`product`.`pings`"]
		same("converted", 2)
		insert(1, "everywhere (at, series, value) SETTINGS distributed_foreground_insert = 1")

		n.LoseVolume(0)
		assert.Empty(t, n.Update())
		same("repaired", 2)
		insert(0, "samples (at, series, value) SETTINGS async_insert = 1")

		n.AwaitCopyOfUsers(0, "early")
		n.LoseKeeper()
		n.API.RunProbes()
		assert.Empty(t, n.Update())
		same("with a new Keeper", 2)
		insert(1, "samples (at, series, value)")
		rows = n.Contents(0)
		n.BackUp()
		n.Passes("analytics-drill")

		assert.Empty(t, n.Update(inputs("{}")...))
		same("retired", 1)

		n.Wipe()
		n.Create(inputs(`{replicas: 2, restore: {url: "` + loopback.BucketURL + `/source/obs/analytics", backup: latest}}`)...)
		n.Passes("analytics-restore")
		for host := range 2 {
			assert.Equal(t, rows, n.Contents(host), "restored")
		}
	})
}
