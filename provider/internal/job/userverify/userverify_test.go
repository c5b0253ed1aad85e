package userverify_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

const job = "app-verify"

func TestJob_TheUserIsWaitedForUnlessTheClusterIsPaused(t *testing.T) {
	loopback.Engines(t, func(t *testing.T, n *loopback.Network) {
		n.Up()
		n.Attached("ClickHouseUser", "app", `{grants: ["GRANT SELECT ON default.*"], rowFilters: {default.a: b}}`)
		n.Fails(job, "has not loaded the user", loopback.AtOnce)
		n.API.Answer("analytics", func(*http.Request) any { return `{"spec": {"stop": "yes"}}` })
		n.Passes(job)
		n.API.Answer("analytics", nil)

		n.Restart()
		n.BreakEachCheck(job, []string{"put.sql"})
		assert.Empty(t, n.Unbroken(job))
		assert.Equal(t, "1", n.Query("SELECT count() FROM system.grants WHERE user_name = 'app'"))

		n.Forget("Secret analytics-clickhouse-internal")
		n.Fails(job, "there is no cluster analytics in namespace obs")
	})
}
