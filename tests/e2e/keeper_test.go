package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/go-zookeeper/zk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

// treeIsClosed asks a Keeper as a client with no login. It does so from the node, which no NetworkPolicy stops.
func (s site) treeIsClosed(member, root string) {
	s.t.Helper()
	if realImages {
		return // the addresses of its pods are not reached from here
	}
	stranger, _, err := zk.Connect([]string{s.addressOf(member)}, 10*time.Second, zk.WithLogInfo(false))
	require.NoError(s.t, err)
	defer stranger.Close()
	for _, node := range []string{"/clickhouse", "/clickhouse/tables", "/clickhouse/analytics", "/clickhouse/analytics/task_queue/ddl"} {
		_, _, err := stranger.Children(root + node)
		require.ErrorIs(s.t, err, zk.ErrNoAuth, node)
		_, err = stranger.Create(root+node+"/junk", nil, 0, zk.WorldACL(zk.PermAll))
		assert.ErrorIs(s.t, err, zk.ErrNoAuth, node)
	}
}

func TestASharedKeeperLetsInItsClustersAndNoStranger(t *testing.T) {
	slow(t)
	needsLab(t)
	p := newProgram(t, `{}`)
	home, _ := suiteOperator.newSite(t)
	p.add("shared", "ClickHouseKeeper", `{replicas: 1, storage: {size: 1Gi}, namespace: `+home.namespace+`}`)
	p.cluster.Set(`{keeper: {external: "${shared.connection}"}}`)
	p.ready()
	p.query(replicatedTable)
	p.query("INSERT INTO default.events VALUES (1)")

	const member = "chk-shared-keeper-0-0-0"
	home.treeIsClosed(member, fmt.Sprintf("/%s/analytics", p.namespace))
	assert.True(t, p.dialFrom(firstServer)(home.addressOf(member), 2181))
	assert.False(t, p.visitor("neighbour", "app=shop")(home.addressOf(member), 2181))
	assert.Empty(t, p.Output("status").(stack.Tree)["warnings"])
	p.Run("up", "--yes", "--refresh", "--expect-no-changes")

	p.Destroy()
	assert.Empty(t, home.list("networkpolicies", "{.metadata.name}"))
}
