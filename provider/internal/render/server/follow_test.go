package server_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

func TestFilesForTheNextPodDoNotReachARunningServer(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		const plain = `{tls: {secretName: certificate}}`
		n.Secret("certificate", loopback.NewCertificate(t, "chi-analytics-cluster-0-0"))
		n.Up(plain)
		for _, edit := range []string{
			`{tls: {secretName: certificate, required: true}}`,
			`{pod: {env: [{name: LIMIT, value: "7"}]}, files: {config.d/a.xml: '<clickhouse><max_concurrent_queries from_env="LIMIT"/></clickhouse>'}}`,
			`{version: "26.7.1", profiles: {default: {s3_allow_server_credentials_in_user_queries: 1}}}`,
		} {
			n.Cluster(plain, edit)
			n.Deliver()
			// Nothing shows that the copy has been left alone, but that it still is after it would have followed.
			time.Sleep(1500 * time.Millisecond)
			n.Query("SYSTEM RELOAD CONFIG")
			assert.Equal(t, "1", n.Query("SELECT 1"), edit)
		}

		n.Cluster(plain, `{users: [{name: app, grants: [GRANT ALL ON *.*]}]}`)
		n.Deliver()
		n.AwaitAnswer("1", "SELECT count() FROM system.users WHERE name = 'app'")
	})
}

func TestAMacroKeepsTheDigestOfTheFilesThatAServerStartedWith(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		const startedWith = "SELECT getMacro('" + spec.StartedWithMacro + "')"
		podDigest := func() string {
			env := n.ServerPod().Containers[0].Env
			return env[slices.IndexFunc(env, func(v corev1.EnvVar) bool { return v.Name == "PULUMI_POD_TEMPLATE_DIGEST" })].Value
		}
		n.Up()
		first := podDigest()
		assert.Equal(t, first, n.Query(startedWith))

		t.Log("a new pod starts before its files have come")
		n.Cluster(`{serverSettings: {max_connections: 77, macros/arrived: "yes"}}`)
		second := podDigest()
		require.NotEqual(t, first, second)
		n.StartHosts(0)
		assert.Equal(t, first, n.Query(startedWith))

		t.Log("they come, and the server reloads them")
		n.Deliver()
		n.AwaitAnswer("yes", "SELECT getMacro('arrived')")
		assert.Equal(t, first, n.Query(startedWith))

		n.Restart()
		assert.Equal(t, second, n.Query(startedWith))
	})
}
