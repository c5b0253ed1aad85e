package step_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

// The cluster once knew its Keeper by the name keeper, and has used another name for it since. So going back to the first name looks like
// a return to a tree that the cluster has left, and such a tree is emptied.
func TestATreeIsNotEmptiedWhileItMayBeTheOneInUse(t *testing.T) {
	loopback.Slow(t)
	loopback.On(t, func(t *testing.T, n *loopback.Network) {
		const move, record = "analytics-keeper-move", "/obs/analytics/clickhouse/record"
		// A server that keeps its users in Keeper does not start without it.
		const ownUsers = `{replicateSqlUsers: false}`
		n.Create(external(""), ownUsers)
		require.NoError(t, n.Stranger().Put(record, "", live.AccessFor()))
		left := `{"Left": [{"nodes": [{"host": "keeper", "port": 2181}], "root": "/obs/analytics"}]}`
		require.NoError(t, n.Kube().Patch(t.Context(), live.Leases, "analytics-clickhouse",
			map[string]any{"metadata": map[string]any{"annotations": map[string]any{spec.LabelPrefix + "keeper-move": left}}}))
		goBackFrom := func(name string) {
			n.API.Answer("analytics", nil)
			n.Cluster(`{replicas: 2, keeper: {external: {nodes: [{host: `+name+`}]}}}`, ownUsers)
			n.Restart()
			running := n.API.Installation("Completed")
			n.API.Answer("analytics", func(*http.Request) any { return running })
			n.Cluster(external(""), ownUsers, `{allowChanges: ["keeper:`+name+`->keeper"]}`)
		}

		goBackFrom("alias")
		n.Passes(move)
		_, err := n.Stranger().Get(record)
		require.NoError(t, err, "a server has told the plugin that this is its tree")

		goBackFrom("alias.invalid")
		n.Fails(move, `(?s)cannot reach Keeper.* add allowChanges: \["keeper:lost->empty"\]`, loopback.AtOnce)
		_, err = n.Stranger().Get(record)
		require.NoError(t, err, "no server can tell")

		n.Cluster(external(""), ownUsers, `{allowChanges: ["keeper:alias.invalid->keeper", "keeper:lost->empty"]}`)
		// No operator stops the servers here, so the move gets no further.
		n.Fails(move, "The servers are stopping", loopback.AtOnce)
		_, err = n.Stranger().Get(record)
		require.ErrorIs(t, err, live.ErrNoNode)
	}, loopback.Default)
}
