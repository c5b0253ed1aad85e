package preflight_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

const job = "analytics-preflight"

func TestTheScratchServerLeavesTheClusterAlone(t *testing.T) {
	loopback.Engines(t, func(t *testing.T, n *loopback.Network) {
		// Neither Keeper nor the store runs, and the cache is larger than any disk.
		n.Cluster(loopback.Store, `{replicas: 2, keeper: {version: "25.8.2"}, replicateSqlUsers: true, backup: {schedule: "@daily"},
			storage: {mode: s3, size: 900Ti, cache: {size: 800Ti}}, serverSettings: {max_server_memory_usage_to_ram_ratio: 0.001},
			files: {config.d/a.xml: "<clickhouse><startup_scripts><throw_on_error>1</throw_on_error><scripts><query>DROP TABLE mine</query></scripts></startup_scripts></clickhouse>"},
			pod: {volumes: [{name: more, persistentVolumeClaim: {claimName: more}}], volumeMounts: [{name: more, mountPath: /more}]}}`)
		n.Forget("Secret analytics-clickhouse-internal")
		assert.Contains(t, n.Passes(job), "starts with this configuration")
		for _, volume := range n.Pod(job).Volumes {
			assert.True(t, volume.EmptyDir != nil || volume.ConfigMap != nil, volume.Name)
		}
	})
}

func TestAFileThatOnlyAServerHasIsNoReasonToRefuse(t *testing.T) {
	loopback.On(t, func(t *testing.T, n *loopback.Network) {
		const lists = `{serverSettings: {top_level_domains_path: /lists/, top_level_domains_lists/mine: a.dat}}`
		const mounted = `volumes: [{name: lists, emptyDir: {}}], volumeMounts: [{name: lists, mountPath: /lists}]`
		n.Cluster(lists, `{pod: {`+mounted+`}}`)
		n.Fails(job, "serverSettings or files: .*a.dat")
		n.Cluster(lists, `{pod: {`+mounted+`, initContainers: [{name: fetch, image: fetch}]}}`)
		assert.Contains(t, n.Passes(job), "cannot be tried here")
	}, loopback.Default)
}

func TestWhatAServerWouldIgnoreIsStillRefused(t *testing.T) {
	loopback.Engines(t, func(_ *testing.T, n *loopback.Network) {
		n.Cluster(`{serverSettings: {max_conections: 1}}`)
		n.Fails(job, "serverSettings: max_conections is not a server setting. Did you mean max_connections")
	})
}

func TestAClickHouseUserIsLoadedToo(t *testing.T) {
	loopback.Servers(t, func(_ *testing.T, n *loopback.Network) {
		n.Cluster(`{profiles: {small: {max_threads: 3}}}`)
		n.Attached("ClickHouseUser", "app", `{profile: small}`)
		n.Deliver()
		n.Passes(job)
		n.Cluster()
		n.Fails(job, "A ClickHouseUser of this cluster would no longer load.*small")
		n.Cluster(`{profiles: {small: {max_threads: 3}}, serverSettings: {timezone: nowhere}}`)
		n.Fails(job, "refuses serverSettings or files: .*nowhere")
	})
}

func TestJob_ThePreflightPassesOnlyIfEachCheckDoes(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Cluster(`{shards: 2, keeper: {enabled: false}, tls: {secretName: certificate, required: true}, users: [{name: a, rowFilters: {a.b: c}, grants: [GRANT ALL ON *.*]}]}`)
		n.Secret("certificate", loopback.NewCertificate(t, "chi-analytics-cluster-0-0", "chi-analytics-cluster-1-0"))
		n.BreakEachCheck(job, nil)
		assert.Empty(t, n.Unbroken(job))
	})
}

func TestASecretSettingIsInNoMessage(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		for _, setting := range []string{"logger/level", "max_connections"} {
			n.Cluster(`{serverSettings: {` + setting + `: {secret: canary}}}`)
			assert.NotContains(t, strings.ToLower(n.Fails(job, "the rest is hidden")), "canary")
		}
	})
}

func TestTheImageMustHoldTheReleaseAndAServer(t *testing.T) {
	loopback.On(t, func(_ *testing.T, n *loopback.Network) {
		n.Cluster()
		n.Fails(job, "says 25.8, but the image holds ClickHouse 25.80.1", loopback.WithProgram("clickhouse", "echo 25.80.1 ok"))
		n.Fails(job, "refuses", loopback.WithProgram("clickhouse-server", "exit 0"))
	}, loopback.Default)
}
