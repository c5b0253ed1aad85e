package step_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

func decode[T any](t *testing.T, text string) (value T) {
	require.NoError(t, json.Unmarshal([]byte(text), &value))
	return value
}

func TestAHostIsClosedWhileKeeperHasLostItsRowPolicies(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up(loopback.TwoReplicas, `{allowUnreplicatedTables: true, users: [{name: north, grants: [GRANT SELECT ON default.*]}]}`)
		n.Passes(closeKeeper)
		const table, count = "`it's a.b`", "SELECT count() FROM `it's a.b`"
		probes := func(isReady bool, hosts ...int) {
			t.Helper()
			for _, host := range hosts {
				require.EventuallyWithT(t, func(t *assert.CollectT) {
					result := n.Probe(host)
					assert.Equal(t, isReady, result.Passed, result.Log)
					assert.True(t, isReady || assert.Contains(t, result.Log, "Keeper has lost the users"))
				}, time.Minute, time.Second)
			}
		}
		n.On(0, "CREATE TABLE "+table+" ON CLUSTER cluster ENGINE = Log AS SELECT * FROM numbers(100)",
			"CREATE USER made IDENTIFIED BY 'password-of-analytics-user-made'", "CREATE ROLE limited", "GRANT SELECT ON default.* TO limited", "GRANT limited TO made",
			"CREATE USER dropped IDENTIFIED BY 'password-of-analytics-user-dropped'", "CREATE ROW POLICY few ON "+table+" USING number < 10 TO north, limited")
		n.AwaitCopyOfUsers(1, "/U/dropped")
		t.Log("one host's copy goes stale")
		n.Stop("chi-analytics-cluster-0-1")
		n.On(0, "DROP USER dropped", "CREATE ROLE newest")
		n.AwaitCopyOfUsers(0, "/R/newest")

		n.LoseKeeper()
		n.StartHosts(1)
		probes(false, 0, 1)
		for host := range 2 {
			assert.Contains(t, as(n, "north", host, count), "This table is closed, as Keeper has lost its row policies")
		}
		n.Restart()
		assert.Contains(t, as(n, "north", 0, count), "This table is closed", "before any probe has run")
		probes(false, 0, 1)

		n.API.RunProbes()
		n.Query("CREATE USER made")
		n.Fails(loopback.Mend, "one of them has been made anew since: made. .* drop that", loopback.AtOnce)
		n.Query("DROP USER made")
		n.Passes(loopback.Mend)
		probes(true, 0, 1)
		n.Passes(verify)
		for host := range 2 {
			assert.Equal(t, "10", as(n, "north", host, count))
			assert.Equal(t, "10", as(n, "made", host, count))
			assert.Equal(t, "100", as(n, "admin", host, count))
			assert.Contains(t, as(n, "dropped", host, count), "AUTHENTICATION_FAILED")
		}
		n.Passes(closeKeeper)
		_, err := n.Stranger().Children("/clickhouse/analytics/access/uuid")
		require.Error(t, err)

		t.Log("a host stays in the Service while Keeper is only away")
		n.Kill("keeper")
		time.Sleep(6 * time.Second)
		probes(true, 0)
		assert.Equal(t, "10", as(n, "north", 0, count))
	})
}
