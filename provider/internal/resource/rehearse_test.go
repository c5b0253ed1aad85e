package resource_test

import (
	"net/http"
	"path"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/fakekube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

func TestTheRehearsalComesBeforeTheRevision(t *testing.T) {
	r := harness.Built(t, harness.Cluster, `{}`)
	comesAfter(t, r, "Step analytics-rehearse", "Step analytics-preflight")
	comesAfter(t, r, "Revision analytics-revision", "Step analytics-rehearse")
}

func TestEachUpdateRehearsesUntilTheImageIsApplied(t *testing.T) {
	running := harness.Built(t, harness.Cluster, `{version: "25.8.4"}`).View(harness.Revealed)[harness.CHI]
	api := fakekube.Start()
	defer api.Close()
	api.Answer = func(request *http.Request) any {
		if path.Base(request.URL.Path) == "analytics" {
			return running
		}
		return nil
	}
	due := func(version string) any {
		r := harness.Site{API: api, IsPreview: true}.Construct(t, harness.Cluster, harness.With(t, harness.Cluster, harness.Tree{"version": version}))
		require.NoError(t, r.Err)
		return r.At(t, "Pin analytics-rehearsal-due", "key")
	}
	assert.Empty(t, due("25.8.4"))
	first, second := due("25.8.5"), due("25.8.5")
	assert.NotEqual(t, first, second)
}

func TestRollbackToRestartsTheServersOnlyIfItHoldsThemBack(t *testing.T) {
	pod := func(keys string) any {
		return harness.Built(t, harness.Cluster, keys).At(t, "Revision analytics-revision", "pod")
	}
	assert.Equal(t, pod(`{version: "24.8.4"}`), pod(`{version: "24.8.4", rollbackTo: "24.8"}`))
	assert.NotEqual(t, pod(`{version: "25.8.2"}`), pod(`{version: "25.8.2", rollbackTo: "24.8"}`))
	assert.Equal(t, pod(`{version: "25.8.2", rollbackTo: "24.8"}`), pod(`{version: "25.8.2", rollbackTo: "v24.8.4", profiles: {default: {compatibility: "24.8"}}}`))
}
