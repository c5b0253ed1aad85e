package verify_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

const (
	job      = "analytics-verify"
	inBucket = `{storage: {mode: s3, size: 1Gi, prefix: a/n=1, cache: {size: 100Mi}}, backup: {schedule: "@daily", prefix: n=2}}`
)

func TestJob_AServerThatIsWellPassesAndKeepsNoTrace(t *testing.T) {
	loopback.Engines(t, func(t *testing.T, n *loopback.Network) {
		n.StartStore()
		n.Up(loopback.Store, inBucket, `{serverSettings: {max_connections: 77, mark_cache_size: 999999999, merge_tree/max_suspicious_broken_parts: 7}}`)
		n.BreakEachCheck(job, nil)
		assert.ElementsMatch(t, []string{"peers.sql", "keeper.sql", "no-pods.sql", "warning.sql", "scaled-down.sql", "give-class.sql"}, n.Unbroken(job),
			"other tests break the first three, and the last two only explain a failure")
		assert.Equal(t, "0", n.Query("SELECT count() FROM system.tables WHERE name LIKE 'pulumi%'"))
		if n.Version != loopback.Newest { // which deletes a disk's objects some time later
			assert.Empty(t, n.Objects())
		}
	})
}

func TestJob_ReplicasThatAreWellPass(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up(loopback.TwoReplicas)
		n.BreakEachCheck(job, nil)
		assert.NotContains(t, n.Unbroken(job), "peers.sql")
		assert.NotContains(t, n.Unbroken(job), "keeper.sql")
	})
}

func TestReplicasMustSeeEachOtherAndKeeper(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up(loopback.TwoReplicas)
		n.Query("CREATE TABLE events ON CLUSTER cluster (n Int) ENGINE = ReplicatedMergeTree('/events', '{replica}') ORDER BY n")
		n.Passes(job, loopback.AtOnce)

		n.Query("DETACH TABLE events SYNC")
		n.AwaitAnswer("", "SYSTEM DROP REPLICA 'chi-analytics-cluster-0-0' FROM ZKPATH '/events'")
		n.Query("ATTACH TABLE events")
		n.Fails(job, "0-0 has a read-only replicated table, default.events", loopback.AtOnce)
		n.Kill("keeper")
		n.Fails(job, "0-0 cannot reach Keeper", loopback.AtOnce)
		n.Kill("chi-analytics-cluster-0-1")
		n.Fails(job, "0-0 cannot query the other hosts", loopback.AtOnce)

		t.Log("a server that has never reached Keeper")
		n.Query("DETACH TABLE events PERMANENTLY")
		n.Up(`{keeper: {enabled: true, replicas: 1, version: "25.8.2"}}`)
		n.Fails(job, "0-0 cannot reach Keeper", loopback.AtOnce)
	})
}

func TestMountedIsNotInEffect(t *testing.T) {
	loopback.Servers(t, func(_ *testing.T, n *loopback.Network) {
		tuning := func(content string) string {
			return `{files: {config.d/dictionary-tuning.xml: "<clickhouse>` + content + `</clickhouse>"}}`
		}
		n.Up()
		n.Cluster(`{serverSettings: {max_concurrent_queries: 77}}`)
		n.Fails(job, "has not loaded the new configuration", loopback.AtOnce)
		n.Deliver()
		n.Passes(job, loopback.AtOnce)
		n.Cluster(`{serverSettings: {max_concurrent_queries: 77}, users: [{name: app}]}`)
		n.Fails(job, "has not loaded the new users", loopback.AtOnce)

		n.Cluster(`{serverSettings: {max_concurrent_queries: many}}`)
		n.Deliver()
		n.Fails(job, "does not answer with its configuration loaded: .*many", loopback.AtOnce)

		n.Cluster(tuning("<concurrent_threads_soft_limit_num>7</concurrent_threads_soft_limit_num>"))
		n.Deliver()
		n.Passes(job, loopback.AtOnce)

		n.Cluster(tuning("<max_connections>77</max_connections>"))
		n.Deliver()
		n.Fails(job, "0-0 has no pod of this revision", loopback.AtOnce)
		startOnOldFiles := func(content string) {
			n.Cluster(tuning(content))
			n.StartHosts(0)
			n.Deliver()
		}
		startOnOldFiles("<max_connections>78</max_connections>")
		n.Fails(job, "0-0 still has its old max_connections.*Delete its pod")
		startOnOldFiles("<keep_alive_timeout>77</keep_alive_timeout>")
		n.Fails(job, "0-0 still has its old keep_alive_timeout")
		startOnOldFiles("<merge_tree><max_suspicious_broken_parts>7</max_suspicious_broken_parts></merge_tree>")
		n.Fails(job, "0-0 still has its old merge_tree/max_suspicious_broken_parts")
		n.Restart()
		n.Passes(job, loopback.AtOnce)
	})
}

func TestAServerWithRevokedKeysIsNotGreen(t *testing.T) {
	for place, inputs := range map[string]string{
		"storage": `{storage: {mode: tiered, size: 1Gi, cache: {size: 100Mi}}}`, "backup": `{backup: {schedule: "@daily"}}`,
	} {
		t.Run(place, func(t *testing.T) {
			loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
				n.StartStore()
				n.Up(loopback.Store, inputs)
				n.RotateKeys("canary-second")
				n.UseKeys("canary-second")
				n.Passes("analytics-bucket-preflight")
				assert.NotContains(t, n.Fails(job, "0-0 cannot use the bucket.*does not accept the keys.*secretRef.revision a new value"), "canary")
				n.Restart()
				n.Passes(job, loopback.AtOnce)
			})
		})
	}
}

func TestWhatKubernetesSaysIsPassedOn(t *testing.T) {
	loopback.Engines(t, func(t *testing.T, n *loopback.Network) {
		n.Up()
		for _, c := range []struct {
			path   string
			answer any
			reason string
		}{
			{"analytics", n.API.Installation("Aborted", "no healthy peer."), "The operator gave up: no healthy peer."},
			{"analytics", n.API.Installation("InProgress"), "Not ready after"},
			{"analytics", "{}", "No operator took up this change"},
			{"analytics", http.StatusForbidden, "cannot read the Kubernetes API: .*403"},
			{"analytics", "", "cannot read the Kubernetes API"},
			{"pods", "{}", "has no pod of this revision"},
			{"pods", http.StatusForbidden, "cannot read the Kubernetes API"},
			{"persistentvolumeclaims", n.API.Claims("500Mi", "500Mi"), `class "standard" did not grow data-\S+ from 500Mi to 1Gi`},
			{"persistentvolumeclaims", n.API.Claims("1Gi", "1G"), `has not grown data-\S+ from 1G to 1Gi`},
			{"persistentvolumeclaims", "{}", "has no claim"},
			{"persistentvolumeclaims", http.StatusForbidden, "cannot read the Kubernetes API"},
		} {
			n.API.Answer(c.path, func(*http.Request) any { return c.answer })
			assert.NotContains(t, n.Fails(job, c.reason, loopback.AtOnce), "canary")
			n.API.Answer(c.path, nil)
		}

		n.API.Answer("pods", func(*http.Request) any { return "{}" })
		n.API.Answer("statefulsets", func(*http.Request) any {
			return `{"items": [{"metadata": {"name": "stopped"}, "spec": {"replicas": 0}}]}`
		})
		n.Fails(job, "stopped has been scaled to 0.* kubectl scale statefulset stopped --namespace obs --replicas 1")
	})
}

func TestJob_APausedClusterHasNoPodLeft(t *testing.T) {
	loopback.Engines(t, func(_ *testing.T, n *loopback.Network) {
		n.Cluster()
		paused := loopback.With("PAUSED", "true")
		n.Fails(job, "a server is still running", paused, loopback.AtOnce)
		n.API.Answer("pods", func(*http.Request) any { return `{"items": []}` })
		n.BreakEachCheck(job, nil, paused)
	})
}
