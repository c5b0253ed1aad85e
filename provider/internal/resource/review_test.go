package resource_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/altinity"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/fakekube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

// running is a fake cluster in which the operator has applied some inputs.
func running(t *testing.T, inputs string) *fakekube.API {
	api, view := fakekube.Start(), harness.Built(t, harness.Cluster, inputs).View(harness.Revealed)
	t.Cleanup(api.Close)
	for key, l := range map[string]catalog.Layout{harness.CHI: {Prefix: "chi-analytics-cluster-"}, harness.CHK: {Prefix: "chk-analytics-keeper-", IsKeeper: true}} {
		if view[key] == nil {
			continue
		}
		api.Put(l.Kind(), "obs", view[key])
		applied := spec.As[catalog.Installation](view[key]).Spec
		l.Shards, l.Replicas = applied.Counts()
		label := map[bool]string{false: altinity.ServerLabel, true: altinity.KeeperLabel}[l.IsKeeper]
		l.Shards = max(l.Shards, 1)
		for _, host := range l.Hosts() {
			api.Put(live.Pods, "obs", harness.Tree{"metadata": harness.Tree{"name": host + "-0", "labels": harness.Tree{label: "analytics"}}, "spec": applied.Template(0).Spec})
		}
	}
	return api
}

func preview(t *testing.T, api *fakekube.API, inputs string) *harness.Result {
	r := harness.Site{API: api, IsPreview: true}.Construct(t, harness.Cluster, harness.With(t, harness.Cluster, harness.Parse(t, inputs)))
	require.NoError(t, r.Err)
	return r
}

func TestAPreviewSaysWhatRestartsAndWhetherInsertsPause(t *testing.T) {
	t.Parallel()
	const two = `replicas: 2, keeper: {replicas: 1}`
	for _, c := range [][3]string{
		{``, `serverSettings: {max_concurrent_queries: 7}`, `^No server restarts.\nInserts do not pause.\n$`},
		{``, `serverSettings: {max_connections: 7}`, `^This update restarts the server chi-analytics-cluster-0-0, because the setting max_connections changes.\nInserts pause while a server restarts`},
		{``, `podResources: {limits: {memory: 9Gi}}`, `because podResources changes.\n`},
		{``, `probes: {startup: {periodSeconds: 7}}`, `because the pod changes.\n`},
		{``, `paused: true`, `^This update stops the server \S+\nInserts fail until the cluster is resumed.\n$`},
		{two, two + `, files: {config.d/a.xml: "<clickhouse><a/></clickhouse>"}`, `restarts 2 servers \(\S+ and \S+\), because the file config.d/a.xml changes.\nThey take turns, so inserts do not pause`},
		{two, `replicas: 3, keeper: {replicas: 1}`, `^This update starts the server chi-analytics-cluster-0-2.\nNo server restarts.\nInserts do not pause`},
		{two, two + `, version: "26.8.1"`, `2 servers .*the image changes.*\n.*the Keeper member \S+ because the image changes.\nInserts pause for replicated tables while Keeper's only member restarts`},
		{two + `, zones: [a, b]`, `replicas: 2, zones: [a, c], keeper: {replicas: 1}`, `restarts the server chi-analytics-cluster-0-1, because the placement of the pod changes`},
	} {
		r := preview(t, running(t, `{`+c[0]+`}`), `{`+c[1]+`}`)
		assert.Regexp(t, c[2], r.Notes, c[1])
		assert.Empty(t, r.Warnings)
	}
}

func TestAPreviewDoesNotNameASecretSetting(t *testing.T) {
	inputs := harness.With(t, harness.Cluster, harness.Parse(t, `{serverSettings: {canary: 7}}`))
	inputs["serverSettings"] = resource.MakeSecret(inputs["serverSettings"])
	r := harness.Site{API: running(t, `{}`), IsPreview: true}.Construct(t, harness.Cluster, inputs)
	assert.Contains(t, r.Notes, "This update restarts")
	assert.NotContains(t, r.Notes, "canary")
}

func TestAPreviewThatCannotReachTheClusterSaysSoAndGoesOn(t *testing.T) {
	api := running(t, `{}`)
	api.Answer = func(*http.Request) any { return http.StatusUnauthorized }
	r := preview(t, api, `{serverSettings: {max_connections: 7}}`)
	assert.Contains(t, r.Warnings, "This preview cannot look at the cluster")
	assert.Contains(t, r.Children, harness.CHI)
}

func TestAPreviewNamesTheRuleThatWouldStopAPod(t *testing.T) {
	t.Parallel()
	api := running(t, `{podResources: {limits: {memory: 2Gi}}}`)
	api.Put(live.Quotas, "obs", harness.Parse(t, `{metadata: {name: team}, spec: {hard: {limits.memory: 32Gi}}, status: {used: {limits.memory: 2Gi}}}`))
	assert.Regexp(t, "The update will stop .* podResources: the hosts would not fit: the ResourceQuota team allows 32Gi", preview(t, api, `{podResources: {limits: {memory: 64Gi}}}`).Notes)
	assert.NotContains(t, preview(t, api, `{podResources: {limits: {memory: 32Gi}}}`).Notes, "will stop")
	assert.Regexp(t, "The update will stop .* storage.storageClassName: Kubernetes has no such storage class: gp9", preview(t, api, `{storage: {size: 10Gi, storageClassName: gp9}}`).Notes)

	api.Answer = func(request *http.Request) any {
		if request.Method == http.MethodPost && strings.HasSuffix(request.URL.Path, "/pods") {
			assert.Equal(t, "All", request.URL.Query().Get("dryRun"))
			return fakekube.Failure(http.StatusForbidden, "maximum memory usage per Container is 4Gi")
		}
		return nil
	}
	assert.Contains(t, preview(t, api, `{podResources: {limits: {memory: 8Gi}}}`).Notes, "Kubernetes would not admit the pod of chi-analytics-cluster-0-0: maximum memory")
}

func TestAFirstClassIsHarmlessUnlessAClaimIsBoundWithAnother(t *testing.T) {
	api := running(t, `{}`)
	api.Put(live.Claims, "obs", harness.Parse(t, `{metadata: {name: data-chi-analytics-cluster-0-0-0}, spec: {volumeName: v, storageClassName: gp2}}`))
	harmless := func(class string) any {
		return preview(t, api, `{storage: {size: 10Gi, storageClassName: `+class+`}}`).At(t, "Revision analytics-revision", "harmless")
	}
	assert.Contains(t, harmless("gp2"), "storage.storageClassName")
	assert.NotContains(t, harmless("gp3"), "storage.storageClassName")
}

func TestTheGateOfADestroyComesAfterEveryOtherChild(t *testing.T) {
	r := harness.Built(t, harness.Cluster, `{replicas: 2, monitoring: {enabled: true}, storage: {mode: s3, size: 10Gi, cache: {size: 1Gi}}, backup: {schedule: "@daily"},
		objectStore: {bucket: bucket, region: us-east-2, auth: {secretRef: {name: keys}}}}`)
	for child := range r.Children {
		if child != "Step analytics-in-use" {
			comesAfter(t, r, "Step analytics-in-use", child)
		}
	}
	comesAfter(t, r, harness.CHI, "Step analytics-purge")
	assert.Nil(t, r.At(t, "Step analytics-purge", "arguments.job"), "under Retain")
}
