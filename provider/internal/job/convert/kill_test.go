package convert_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/loopback"
)

// The second replica has the rows, so that the host which is asked first is not the one that matters.
func TestAKillAtAnyStatementLosesAndDoublesNoRow(t *testing.T) {
	loopback.Slow(t)
	for engine, create := range map[string]string{"Atomic": "CREATE DATABASE shared", "Replicated": replicated} {
		t.Run(engine, func(t *testing.T) {
			loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
				up(n, two, shared)
				inShared := strings.NewReplacer("events", "shared.events", "totals", "shared.totals").Replace
				kills := n.KillAtEachStatement(job, func() {
					for host := range 2 {
						on(t, n, host, "DROP DATABASE IF EXISTS shared SYNC")
					}
					for host := range 2 {
						on(t, n, host, create)
					}
					on(t, n, 1, inShared(events), inShared(totals))
					if engine == "Atomic" {
						on(t, n, 0, inShared(events), inShared(totals))
					}
					on(t, n, 1, "SYSTEM STOP MERGES", inShared(fill), inShared(fill))
					assert.Equal(t, "2\t1", on(t, n, 1, "SELECT count(), uniqExact(hash_of_all_files) FROM system.parts WHERE table = 'events' AND active"))
				}, func() {
					on(t, n, 0, "INSERT INTO shared.events VALUES (7)")
					for host := range 2 {
						assertConverted(t, n, host)
						assert.Equal(t, "201\t201", synced(t, n, host, inShared(counts)))
					}
				})
				assert.Greater(t, kills, 15)
			})
		})
	}
}
