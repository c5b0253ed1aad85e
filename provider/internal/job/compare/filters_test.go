package compare_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

func TestAFilterThatHidesNothingGetsAWarning(t *testing.T) {
	loopback.Slow(t)
	const filters = `rowFilters: {default.local: a, default.spread: a, default.lokal: a, later.table: a}`
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Cluster(`{users: [{name: own, ` + filters + `}]}`)
		n.Attached("ClickHouseUser", "app", `{`+filters+`}`)
		n.Restart()
		n.Query("CREATE TABLE local (a Int) ENGINE = Log")
		n.Query("CREATE TABLE spread AS local ENGINE = Distributed(cluster, default, local)")
		for user, job := range map[string]string{"own": job, "app": "app-verify"} {
			n.BreakEachCheck(job, []string{"put.sql"})
			require.Len(t, n.API.Warnings(), 2)
			assert.Regexp(t, user+" on default.lokal .* no such table", n.API.Warnings()[0])
			assert.Regexp(t, user+" on default.spread .* put it on the local table", n.API.Warnings()[1])
		}
	})
}
