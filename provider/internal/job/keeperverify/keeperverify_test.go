package keeperverify_test

import (
	"testing"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/loopback"
)

// These Jobs run in Keeper's image, so the server's version makes no difference.
func TestKeeperIsTriedAndThenWaitedFor(t *testing.T) {
	loopback.On(t, func(_ *testing.T, n *loopback.Network) {
		n.Cluster(twoReplicas)
		n.Passes("analytics-keeper-preflight")
		n.Fails("analytics-keeper-preflight", "keeper.version: says 25.3, but the image holds", loopback.With("SERIES", "25.3"))

		n.Fails("analytics-keeper-verify", "Keeper member chk-analytics-keeper-0-0 is not serving", atOnce)
		n.Fails("analytics-keeper-verify", "The operator gave up, .*: no quorum", loopback.With("FAILURE", "no quorum"))
		n.StartKeeper()
		n.Passes("analytics-keeper-verify", atOnce)
	}, loopback.Default)
}
