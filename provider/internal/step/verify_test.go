package step_test

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

const (
	verify   = "analytics-verify"
	inBucket = `{storage: {mode: s3, size: 1Gi, prefix: a/n=1, cache: {size: 100Mi}}, backup: {schedule: "@daily", prefix: n=2}}`
	// Each of these has broken a query of ours.
	hostile = `{profiles: {default: {allow_experimental_analyzer: 0, compatibility: "23.8", use_query_cache: 1, join_use_nulls: 1, max_result_rows: 1}}}`
)

func TestAServerThatIsWellPassesUnderAnyProfileAndKeepsNoTrace(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.StartStore()
		n.Up(loopback.Store, inBucket, hostile)
		n.Passes(verify, loopback.AtOnce)
		assert.Empty(t, n.IsHealthy())
		assert.Equal(t, "0", n.Query("SELECT count() FROM system.tables WHERE name LIKE 'pulumi%'"))
		assert.Empty(t, n.Objects())
		assert.NotContains(t, strings.Join(n.Changes(), "\n"), "PATCH")

		host := n.Look().At(t, "outputs", "status.hosts[0]").(tree)
		assert.Equal(t, []any{"chi-analytics-cluster-0-0", true, 0.0}, []any{host["name"], host["ready"], host["lagSeconds"]})
		assert.Contains(t, host["version"], n.Version)
		assert.InDelta(t, 50, host["diskUsedPercent"], 49)

		t.Log("the Service's name does not resolve")
		task := n.Task(verify).(step.Verify)
		task.Service = "clickhouse-analytics.obs.svc.wrong.test"
		err := step.Apply(t.Context(), task, &step.Run{Kube: n.Kube(), IsHasty: true})
		require.ErrorContains(t, err, "The Service clickhouse-analytics.obs.svc.wrong.test does not answer chi-analytics-cluster-0-0")
		require.NoError(t, n.FlushLogs())
		assert.NotContains(t, err.Error()+n.ServerLog()+n.Query("SELECT groupArray((query, exception)) FROM system.query_log"), "password-of-analytics-jobs")
	})
}

func TestReplicasMustSeeEachOtherAndKeeper(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up(loopback.TwoReplicas)
		n.Query("CREATE TABLE events ON CLUSTER cluster (n Int) ENGINE = ReplicatedMergeTree('/events', '{replica}') ORDER BY n")
		n.Passes(verify, loopback.AtOnce)

		n.Query("DETACH TABLE events SYNC")
		n.AwaitAnswer("", "SYSTEM DROP REPLICA 'chi-analytics-cluster-0-0' FROM ZKPATH '/events'")
		n.Query("ATTACH TABLE events")
		n.Fails(verify, "0-0 has a read-only replicated table, default.events", loopback.AtOnce)
		n.Kill("keeper")
		n.Fails(verify, "0-0 cannot reach Keeper", loopback.AtOnce)
		// Kubernetes takes a while to notice.
		n.API.Answer("pods", func(*http.Request) any { return n.API.Pods(loopback.Ready) })
		n.Kill("chi-analytics-cluster-0-1")
		n.Fails(verify, "0-0 cannot query the other hosts", loopback.AtOnce)

		t.Log("a server that has never reached Keeper")
		n.Query("DETACH TABLE events PERMANENTLY")
		n.Up(`{keeper: {enabled: true, replicas: 1, version: "25.8.2"}}`)
		n.Fails(verify, "0-0 cannot reach Keeper", loopback.AtOnce)
	})
}

func TestMountedIsNotInEffect(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		tuning := func(content string) string {
			return `{files: {config.d/dictionary-tuning.xml: "<clickhouse>` + content + `</clickhouse>"}}`
		}
		n.Up()
		n.Cluster(`{serverSettings: {max_concurrent_queries: 77}}`)
		n.Fails(verify, "has not loaded the new configuration", loopback.AtOnce)
		assert.Contains(t, n.Changes(), "PATCH /api/v1/namespaces/obs/pods/chi-analytics-cluster-0-0-0", "kubelet is asked for the files")
		n.Cluster(`{users: [{name: app, grants: [GRANT ALL ON *.*]}]}`)
		n.Fails(verify, "has not loaded the new users", loopback.AtOnce)
		n.Deliver()
		n.Passes(verify, loopback.AtOnce)

		n.Cluster(`{serverSettings: {max_concurrent_queries: many}}`)
		n.Deliver()
		n.Fails(verify, "does not answer with its configuration loaded: .*many", loopback.AtOnce)

		n.Cluster(tuning("<display_name>a</display_name>"))
		n.Deliver()
		n.Fails(verify, "0-0 has no pod of this update", loopback.AtOnce)

		t.Log("a new pod that starts before the files have reached it")
		n.Cluster(tuning("<display_name>b</display_name>"))
		n.StartHosts(0)
		n.Deliver()
		n.AwaitAnswer(n.Task(verify).(step.Verify).ConfigDigest, "SELECT getMacro('pulumi_configuration')")
		n.Fails(verify, "0-0 started with the files of another revision", loopback.AtOnce)
		assert.Contains(t, n.Changes(), "DELETE /api/v1/namespaces/obs/pods/chi-analytics-cluster-0-0-0")
		n.Restart()
		n.Passes(verify, loopback.AtOnce)
	})
}

func TestAServerThatStartedOnAHandEditIsNotGreenOnceThatIsUndone(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up(`{serverSettings: {display_name: ours}}`)
		settings := filepath.Join(n.Volume(0), "../config.d/chop-generated-settings.xml")
		text, err := os.ReadFile(settings)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(settings, []byte(strings.Replace(string(text), ">ours<", ">edited by hand<", 1)), 0o644))
		n.StartHosts(0)
		n.Deliver()
		n.Fails(verify, "0-0 started with the files of another revision", loopback.AtOnce)
		n.Restart()
		n.Passes(verify, loopback.AtOnce)
	})
}

func TestAServerWithRevokedKeysIsNotGreen(t *testing.T) {
	t.Parallel()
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
				assert.NotContains(t, n.Fails(verify, "0-0 cannot use the bucket.*does not accept the keys.*secretRef.revision a new value", loopback.AtOnce), "canary")
				n.Restart()
				n.Passes(verify, loopback.AtOnce)
			})
		})
	}
}

func TestAServerMustServeACertificateThatItsSecretVouchesFor(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		issuer := loopback.NewIssuer(t).Intermediate()
		n.Secret("certificate", issuer.Issue("chi-analytics-cluster-0-0"))
		n.Up(`{tls: {secretName: certificate}}`)
		task := n.Task(verify).(step.Verify)
		task.TLSSecret = "undelivered"
		n.Secret(task.TLSSecret, issuer.Issue("renewed"))
		require.NoError(t, step.Apply(t.Context(), task, &step.Run{Kube: n.Kube(), IsHasty: true}))

		t.Log("a pod that is not ready yet is first asked for its users, with no TLS")
		var looks atomic.Int32
		n.API.Answer("pods", func(*http.Request) any {
			status := loopback.Ready
			status.Ready = looks.Add(1) > 1
			return n.API.Pods(status)
		})
		task.SQLUsers = &step.SQLUsers{KeeperRoute: step.KeeperRoute{Layout: task.Layout}}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		require.NoError(t, step.Apply(ctx, task, &step.Run{Kube: n.Kube(), Log: &lines{}}))

		n.Secret(task.TLSSecret, loopback.NewIssuer(t).Issue("other"))
		require.ErrorContains(t, step.Apply(t.Context(), task, &step.Run{Kube: n.Kube(), IsHasty: true}), "0-0 serves a certificate that the Secret of tls does not vouch for")
	})
}

// crashLoop has the stub show a server that has restarted twice more at each of the first looks. log is that of the container that ended last.
func crashLoop(n *loopback.Network, log string, looks int32) {
	var count atomic.Int32
	n.API.Answer("pods", func(*http.Request) any {
		if count.Add(1) > looks {
			return n.API.Pods(loopback.Ready)
		}
		return n.API.Pods(corev1.ContainerStatus{
			RestartCount: 5 + 2*count.Load(), State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{}},
			LastTerminationState: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 70}},
		})
	})
	n.API.Answer("log", func(*http.Request) any { return log })
}

func TestOnlyACrashWithTheNewFilesFailsTheUpdate(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Cluster(`{serverSettings: {logger/log: /var/lib/clickhouse/pulumi-storage.txt/server.log}}`)
		crashed := n.TryRestart()
		require.Error(t, crashed)
		crashLoop(n, crashed.Error(), 1000)
		n.Fails(verify, "0-0-0 cannot start: .*pulumi-storage.txt")

		t.Log("the input is corrected, and the pod goes on crashing until kubelet has delivered the files")
		n.Up()
		crashLoop(n, strings.ReplaceAll(crashed.Error(), " of task", " of an-earlier-task"), 4)
		n.Passes(verify)
	})
}

func TestAUserIsWaitedForUnlessTheClusterIsPausedAndSoIsTheEndOfItsLogin(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up()
		n.Attached("ClickHouseUser", "app", `{grants: ["GRANT SELECT ON default.*"], rowFilters: {default.lokal: a}}`)
		n.Fails("app-loaded", "has not loaded the user", loopback.AtOnce)
		n.API.Answer("analytics", func(*http.Request) any { return `{"spec": {"stop": "yes"}}` })
		n.Passes("app-settled", loopback.AtOnce)
		n.API.Answer("analytics", func(*http.Request) any { return http.StatusNotFound })
		n.Fails("app-loaded", "there is no cluster analytics in namespace obs")

		n.API.Answer("analytics", func(*http.Request) any { return n.API.Installation("InProgress") })
		n.Deliver()
		n.Passes("app-loaded", loopback.AtOnce)
		n.Fails("app-settled", "The operator is still at work", loopback.AtOnce)
		n.API.Answer("analytics", nil)
		n.Passes("app-settled", loopback.AtOnce)

		user, run := n.Task("app-settled").(step.UserSettled), func() *step.Run { return &step.Run{Kube: n.Kube(), IsHasty: true} }
		n.Query("CREATE VIEW `my view` DEFINER = app SQL SECURITY DEFINER AS SELECT 1")
		warnings, err := user.CheckFilters(t.Context(), run())
		require.NoError(t, err)
		assert.Regexp(t, `^\[The row filter of app is on default.lokal, and there is no such table`, warnings)
		require.ErrorContains(t, user.Delete(t.Context(), run()), "the user app is the DEFINER of default.my view")
		n.Query("DROP VIEW `my view`")
		require.NoError(t, user.Delete(t.Context(), run()))

		logout := n.Task("app-logout").(step.Logout)
		require.ErrorContains(t, logout.Delete(t.Context(), run()), "still lets the user app log in")
		n.Forget("ClickHouseInstallationPatch app-user")
		n.Deliver()
		require.NoError(t, logout.Delete(t.Context(), run()))
		_, err = n.AskAs("app", "password-of-app-password", 0, "SELECT 1")
		require.ErrorContains(t, err, "Authentication failed")

		t.Log("a host that does not answer is not taken for one whose filters hold")
		n.API.Answer("pods", func(*http.Request) any { return n.API.Pods(loopback.Ready) })
		n.Kill("chi-analytics-cluster-0-0")
		_, err = user.CheckFilters(t.Context(), run())
		require.ErrorContains(t, err, "cannot list its row filters")
	})
}
