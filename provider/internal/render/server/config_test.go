package server_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

// A host that shares a name with another waits 90 seconds for it before it takes any statement.
func TestNoHostHoldsUpAStatementOnTheCluster(t *testing.T) {
	for _, name := range []string{"cluster", "default"} {
		t.Run(name, func(t *testing.T) {
			loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
				n.Up(loopback.TwoReplicas, `{clusterName: `+name+`, profiles: {default: {distributed_ddl_task_timeout: 45}}}`)
				n.Query("CREATE TABLE events ON CLUSTER '" + name + "' (n Int) ENGINE = ReplicatedMergeTree ORDER BY n")
				for host := range 2 {
					answer, err := n.Ask(host, "SELECT countIf(host_name = 'localhost'), countIf(cluster = '"+name+"') FROM system.clusters")
					require.NoError(t, err)
					assert.Equal(t, "0\t2", answer)
				}
			})
		})
	}
}
