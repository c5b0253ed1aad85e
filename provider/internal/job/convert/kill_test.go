package convert_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

// The last replica has the rows, so that the host which is asked first is not the one that matters. A Replicated database
// gets each statement once, so a second replica would show no other state.
func TestAKillAtAnyStatementLosesAndDoublesNoRow(t *testing.T) {
	loopback.Slow(t)
	for engine, c := range map[string]struct {
		create   string
		replicas int
	}{"Atomic": {"CREATE DATABASE shared", 2}, "Replicated": {replicated, 1}} {
		t.Run(engine, func(t *testing.T) {
			loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
				up(n, shared, fmt.Sprintf("{replicas: %d}", c.replicas))
				inShared := strings.NewReplacer("events", "shared.events", "totals", "shared.totals").Replace
				kills := n.KillAtEachStatement(job, func() {
					for host := range c.replicas {
						on(t, n, host, "DROP DATABASE IF EXISTS shared SYNC", c.create, inShared(events), inShared(totals))
					}
					on(t, n, c.replicas-1, "SYSTEM STOP MERGES", inShared(fill), inShared(fill))
					assert.Equal(t, "2\t1", on(t, n, c.replicas-1, "SELECT count(), uniqExact(hash_of_all_files) FROM system.parts WHERE table = 'events' AND active"))
				}, func() {
					on(t, n, 0, "INSERT INTO shared.events VALUES (7)")
					for host := range c.replicas {
						assertConverted(t, n, host)
						assert.Equal(t, "201\t201", synced(t, n, host, inShared(counts)))
					}
				})
				assert.Greater(t, kills, 15)
			})
		})
	}
}
