package keeperverify_test

import (
	"testing"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

const job = "analytics-keeper-verify"

// This Job runs in Keeper's image, so the server's version makes no difference.
func TestJob_EachMemberMustServe(t *testing.T) {
	loopback.On(t, func(_ *testing.T, n *loopback.Network) {
		n.Cluster(loopback.TwoReplicas)
		n.Fails(job, "Keeper member chk-analytics-keeper-0-0 is not serving", loopback.AtOnce)
		n.Fails(job, "The operator gave up, .*: no quorum", loopback.With("FAILURE", "no quorum"))
		n.StartKeeper()
		n.BreakEachCheck(job, nil)
	}, loopback.Default)
}
