package step_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

const (
	keeperLogin = "analytics-keeper-login"
	closeKeeper = "analytics-close-keeper"
	loginSecret = "Secret analytics-clickhouse-keeper-login"
	newTable    = "CREATE TABLE %s ON CLUSTER cluster (n Int) ORDER BY n"
)

// assertClosed tries, as a stranger, each node that the first host sees. root is where its tree is.
func assertClosed(t *testing.T, n *loopback.Network, root string) {
	t.Helper()
	stranger, tried := n.Stranger(), 0
	for level := []string{"/"}; len(level) > 0; {
		children := n.Query("SELECT toJSONString(groupArray(concat(if(path = '/', '', path), '/', name))) FROM system.zookeeper WHERE name != 'zookeeper' AND path IN " +
			"(" + live.Literals(level)[1:len(live.Literals(level))-1] + ") FORMAT TSVRaw")
		for _, node := range level {
			if _, err := stranger.Get(path.Join("/", root, node)); node != "/" || root == "" {
				assert.True(t, errors.Is(err, live.ErrNoAuth) || errors.Is(err, live.ErrNoNode), "%s can be read", node)
			}
			tried++
		}
		level = decode[[]string](t, children)
	}
	assert.Greater(t, tried, 50)
	for _, node := range []string{"/junk", "/clickhouse/junk", "/clickhouse/analytics/task_queue/ddl/query-9999999999"} {
		assert.ErrorIs(t, stranger.Put(path.Join("/", root, node), "", live.AccessFor()), live.ErrNoAuth, node)
	}
}

// write inserts on each host in turn until the check that it returns, which requires that none failed and that each host has every row.
func write(t *testing.T, n *loopback.Network, table string) (check func()) {
	stop, written := make(chan struct{}), 0
	var group sync.WaitGroup
	group.Go(func() {
		for {
			select {
			case <-stop:
				return
			case <-time.After(50 * time.Millisecond):
				_, err := n.Ask(written%2, fmt.Sprintf("INSERT INTO %s VALUES (%d)", table, written))
				assert.NoError(t, err)
				written++
			}
		}
	})
	return func() {
		t.Helper()
		close(stop)
		group.Wait()
		n.AwaitReplicas()
		for host := range 2 {
			assert.Equal(t, fmt.Sprint(written), as(n, "admin", host, "SELECT count() FROM "+table))
		}
	}
}

func TestAnOpenTreeIsClosedUnderAWriterAndItsLoginOutlivesItsSecret(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up(loopback.TwoReplicas, events)
		n.Passes(databases)
		n.On(0, fmt.Sprintf(newTable, "t"), "CREATE TABLE elsewhere ON CLUSTER cluster (n Int) ENGINE = ReplicatedMergeTree('/own/path', '{replica}') ORDER BY n")
		_, err := n.Stranger().Get("/own/path/columns")
		require.NoError(t, err)

		n.Passes(keeperLogin)
		assert.NotContains(t, fmt.Sprint(n.Object("Step "+keeperLogin)), "clickhouse:")
		check := write(t, n, "t")
		assert.NotContains(t, n.Passes(closeKeeper), "Any client")
		time.Sleep(500 * time.Millisecond)
		check()
		n.On(1, "CREATE TABLE events.later (n Int) ORDER BY n", "CREATE USER later IDENTIFIED BY 'canary-password'")
		assertClosed(t, n, "")
		assert.NotContains(t, n.MergedConfiguration(), "<identity")
		assert.Empty(t, n.IsHealthy())

		secret := n.Object(loginSecret)
		n.Forget(loginSecret)
		n.Restart()
		n.Passes(keeperLogin)
		assert.Equal(t, secret, n.Object(loginSecret), "it is back before any host on a new volume would need it")
		n.Passes(verify)
		n.Passes(closeKeeper)

		n.Cluster(loopback.TwoReplicas, `{replicateSqlUsers: false, serverSettings: {zookeeper/identity: "a:b"}}`)
		n.Fails(keeperLogin, "zookeeper/identity: .* Remove that setting")
	})
}

func external(more string) string {
	return `{replicas: 2, keeper: {external: {nodes: [{host: keeper}]` + more + `}}}`
}

func TestAnExternalTreeIsClosedFromAServersPodAndTakesAnotherLogin(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up(external(""))
		require.NoError(t, n.Stranger().Put("/neighbour/clickhouse/theirs/task_queue", "theirs", live.AccessFor()))
		n.On(0, fmt.Sprintf(newTable, "t"), fmt.Sprintf(newTable, "churn"))
		n.Passes(keeperLogin)
		n.Passes(closeKeeper)
		assertClosed(t, n, "/obs/analytics")
		theirs, err := n.Stranger().Get("/neighbour/clickhouse/theirs/task_queue")
		require.NoError(t, err)
		assert.Equal(t, "theirs", theirs)

		n.Cluster(external(`, identitySecretRef: {name: zk, key: login}`))
		n.Fails(keeperLogin, "keeper.external.identitySecretRef: there is no such Secret")
		n.Secret("zk", map[string]string{"login": "canary"})
		assert.NotContains(t, n.Fails(keeperLogin, "identitySecretRef: .* user:password"), "canary")
		n.Secret("zk", map[string]string{"login": "\uFEFFteam:<p&ss 'word'>\r\n"})
		// The servers make nodes with the old login for as long as they have it.
		churn, stop := context.WithCancel(t.Context())
		var churning sync.WaitGroup
		churning.Go(func() {
			for i := 0; churn.Err() == nil; i++ {
				_, _ = n.Ask(0, fmt.Sprintf("INSERT INTO churn VALUES (%d)", i))
			}
		})
		n.Passes(keeperLogin)
		stop()
		churning.Wait()
		check := write(t, n, "t")
		assertClosed(t, n, "/obs/analytics")
		check()
		assert.Equal(t, as(n, "admin", 0, "SELECT count() FROM churn"), as(n, "admin", 1, "SELECT count() FROM churn"))
		tree, err := n.Kube().OpenTree(t.Context(), []live.Port{{Pod: "keeper", Number: 2181}}, "/obs/analytics", "team:<p&ss 'word'>")
		require.NoError(t, err)
		_, err = tree.Children("/clickhouse/tables")
		require.NoError(t, err)
		assert.NotContains(t, n.Object(loginSecret)["data"], "former")
	})
}

func TestATreeThatOthersMayUseIsLeftOpenWithAWarning(t *testing.T) {
	loopback.Slow(t)
	loopback.On(t, func(t *testing.T, n *loopback.Network) {
		const root = `, root: /team`
		leavesOpen := func(cause string) {
			t.Helper()
			n.Passes(keeperLogin)
			assert.Regexp(t, "Any client that reaches Keeper can read and change this cluster's tree, as "+cause, n.Passes(closeKeeper))
			_, err := n.Stranger().Children("/team/clickhouse/analytics")
			require.NoError(t, err)
		}
		n.Up(external(root))
		n.On(0, fmt.Sprintf(newTable, "t"))
		n.Cluster(external(`, root: /`))
		leavesOpen("it has no root of its own")

		n.Cluster(external(root))
		adopting := n.Object("Step " + keeperLogin)["arguments"].(map[string]any)
		adopting["adopts"] = true
		leavesOpen("it was adopted")
		n.Cluster(external(root))
		leavesOpen("it was adopted.* kubectl patch secret analytics-clickhouse-keeper-login --namespace obs")

		t.Log("an installation that was adopted before there were logins")
		n.Forget(loginSecret)
		n.Object("Secret analytics-clickhouse-internal")["metadata"].(map[string]any)["creationTimestamp"] = "2999-01-01T00:00:00Z"
		leavesOpen("it was adopted")
		delete(n.Object(loginSecret)["data"].(map[string]any), "adopted")

		require.NoError(t, n.Stranger().Put("/team/clickhouse/theirs/task_queue", "", live.AccessFor()))
		leavesOpen("its node /clickhouse/theirs/task_queue shows that another cluster shares it")
	}, loopback.Default)
}

func TestTheLoginCanChangeWhilePodsOutliveTheirInstallation(t *testing.T) {
	loopback.Slow(t)
	loopback.On(t, func(t *testing.T, n *loopback.Network) {
		n.Up(external(""))
		n.Passes(closeKeeper)
		n.API.Answer("analytics", func(*http.Request) any { return http.StatusNotFound })
		n.Secret("zk", map[string]string{"login": "team:password"})
		n.Cluster(external(`, identitySecretRef: {name: zk, key: login}`))
		n.Passes(keeperLogin)
		assert.Contains(t, n.Object(loginSecret)["data"], "former", "the old login is kept until a later update has closed the tree")
	}, loopback.Default)
}
