package keeperpreflight_test

import (
	"testing"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

// This Job runs in Keeper's image, so the server's version makes no difference.
func TestJob_TheImageMustHoldKeepersRelease(t *testing.T) {
	loopback.On(t, func(_ *testing.T, n *loopback.Network) {
		n.Cluster(loopback.TwoReplicas)
		n.BreakEachCheck("analytics-keeper-preflight", nil)
		n.Fails("analytics-keeper-preflight", "keeper.version: says 25.3, but the image holds", loopback.With("SERIES", "25.3"))
	}, loopback.Default)
}
