package repair_test

import (
	"net/http"
	"testing"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

// A network plugin refuses a new pod until it has learnt of it. Here the first two calls go to a port that nothing listens on.
func TestAJobWaitsForTheFirewallToLetItIn(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(_ *testing.T, n *loopback.Network) {
		n.Up(loopback.TwoReplicas)
		refusing := func(calls string) loopback.Option {
			return loopback.WithProgram("clickhouse-client", `echo >>/tmp/calls
case $(wc -l </tmp/calls) in `+calls+`) set -- "$@" --port 9001 ;; esac
exec /usr/bin/clickhouse-client "$@"`)
		}
		n.Passes(job, refusing("1|2"), loopback.AtOnce)
		// Once a server has answered, a refusal means that it is down.
		n.Fails(job, "Connection refused", refusing("2"), loopback.AtOnce)
	})
}

func TestAJobStopsWaitingOnceItsUpdateHasFailed(t *testing.T) {
	loopback.On(t, func(_ *testing.T, n *loopback.Network) {
		n.Cluster(loopback.TwoReplicas)
		n.API.Answer("analytics", func(*http.Request) any { return n.API.Installation("InProgress") })
		n.Fails(job, "The update has failed elsewhere", loopback.WithFiles(n, "/pod", map[string]string{"annotations": `kubernetes-clickhouse/abandoned="true"`}),
			loopback.WithProgram("clickhouse-client", "exit 1"))
	}, loopback.Default)
}
