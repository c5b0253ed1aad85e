package server_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

func TestACertificateWithExactlyTheRequestedNamesServesEveryone(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		const tls = `{tls: {secretName: certificate, required: true, issuerRef: {name: private}}, databases: [{name: events, engine: Replicated}],
			serverSettings: {openSSL/client/extendedVerification: true, openSSL/client/verificationMode: strict}}`
		n.Cluster(loopback.TwoReplicas, tls)
		names := spec.As[struct{ Spec struct{ DNSNames []string } }](n.Object("Certificate analytics-certificate")).Spec.DNSNames
		issuer := loopback.NewIssuer(t)

		t.Log("an update waits for a certificate that names a new host")
		n.Secret("certificate", issuer.Issue("chi-analytics-cluster-0-0"))
		n.Fails("analytics-precheck", "Not ready after .*no certificate that names chi-analytics-cluster-0-1", loopback.Within(1))
		n.Secret("certificate", issuer.Issue(names...))
		n.Passes("analytics-precheck")
		n.Passes("analytics-preflight")

		n.Up(loopback.TwoReplicas, tls)
		n.Passes("analytics-verify")
		for _, name := range []string{"clickhouse-analytics.obs.svc.cluster.local", "clickhouse-analytics.obs", "chi-analytics-cluster-0-0.obs.svc.cluster.local"} {
			require.NoError(t, n.HandshakeAs(name, issuer))
		}
		assert.Equal(t, "2", n.Query("SELECT count() FROM clusterAllReplicas(cluster, system.one)"))

		t.Log("parts are fetched over TLS")
		n.Query("CREATE TABLE t ON CLUSTER cluster (n Int) ORDER BY n")
		n.Query("INSERT INTO t VALUES (1)")
		n.AwaitReplicas()
		assert.Equal(t, "1", as(n, "admin", 1, "SELECT n FROM t"))
		assert.Contains(t, n.Query("SELECT value FROM system.zookeeper WHERE name = 'host' AND path IN (SELECT replica_path FROM system.replicas)"), "scheme: https")
	})
}

func TestARenewedCertificateIsPresentedWithNoRestart(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		issuer := loopback.NewIssuer(t)
		n.Secret("certificate", issuer.Issue("first.example.com"))
		n.Up(`{tls: {secretName: certificate}}`)
		require.Error(t, n.HandshakeAs("second.example.com", issuer))
		time.Sleep(time.Second) // the server goes by the second in which a file has changed
		n.Secret("certificate", issuer.Issue("second.example.com"))
		assert.Eventually(t, func() bool { return n.HandshakeAs("second.example.com", issuer) == nil }, time.Minute, 100*time.Millisecond)
	})
}

func TestWithNoCAAJobLogsInToNoOtherCustomerOfTheIssuer(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		public := loopback.NewIssuer(t).Intermediate()
		issue := func(issuer loopback.Issuer, names ...string) map[string]string {
			secret := issuer.Issue(names...)
			delete(secret, "ca.crt")
			return secret
		}
		const inputs = `{tls: {secretName: certificate, required: true}, backup: {runId: a}}`
		ours := issue(public, "db.example.com", "*.db.example.org")
		n.Secret("certificate", ours)
		n.StartPrivateStore()
		n.Up(loopback.PrivateStore, inputs)
		n.Passes("analytics-preflight")
		n.Passes("analytics-verify") // which has the server reach its bucket over TLS
		n.Attached("ClickHouseSchema", "app", `{statements: ["CREATE TABLE kept ENGINE = MergeTree ORDER BY n AS SELECT 1 AS n"]}`)
		n.Passes("app-schema")

		asOurs := loopback.With("CHAIN", ours["tls.crt"])
		for name, theirs := range map[string]map[string]string{
			"another name": issue(public, "db.example.net"), "a longer name": issue(public, "mydb.example.com"),
			"another issuer": issue(loopback.NewIssuer(t).Intermediate(), "db.example.com"),
		} {
			t.Log(name)
			n.Secret("certificate", theirs)
			n.Restart()
			n.Fails("analytics-backup", "(?i)certificate", asOurs, loopback.NoRetry, loopback.With("PATIENCE", "0"))
			assert.Empty(t, n.Backups())
		}
		t.Log("a renewed certificate passes")
		n.Secret("certificate", issue(public, "db.example.com"))
		n.Restart()
		n.BackUp(asOurs)
	})
}

func TestACertificateThatNothingVouchesForIsRefusedWithARemedy(t *testing.T) {
	loopback.Slow(t)
	loopback.On(t, func(t *testing.T, n *loopback.Network) {
		secret := loopback.NewIssuer(t).Issue("chi-analytics-cluster-0-0", "chi-analytics-cluster-1-0")
		ca := secret["ca.crt"]
		secret["ca.crt"] = ""
		n.Secret("certificate", secret)
		n.Cluster(`{tls: {secretName: certificate}}`)
		n.Fails("analytics-preflight", "tls.crt does not include its issuer's certificate")
		secret["tls.crt"] += ca
		n.Secret("certificate", secret)
		n.Passes("analytics-preflight")
		n.Cluster(`{shards: 2, tls: {secretName: certificate, required: true}}`)
		n.Fails("analytics-precheck", "no ca.crt, by which the hosts would know each other")

		own := loopback.NewCertificate(t, "a")
		delete(own, "ca.crt")
		n.Secret("certificate", own)
		n.Cluster(`{tls: {secretName: certificate}}`)
		n.Passes("analytics-preflight")
	}, loopback.Default)
}
