package altinity_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

func TestOverridesMergeListsByNameIntoEveryZone(t *testing.T) {
	r := harness.Built(t, harness.Cluster, `{replicas: 2, zones: [a, b], overrides: {installation: {spec: {templates: {podTemplates: [
		{name: server, spec: {containers: [{name: agent, image: agent}, {name: clickhouse, workingDir: /all}]}},
		{name: server-b, spec: {containers: [{name: clickhouse, workingDir: /b}]}}]}}}}}`)
	for i, folder := range []string{"/all", "/b"} {
		at := func(path string) any {
			return r.At(t, harness.CHI, fmt.Sprintf("spec.templates.podTemplates[%d].spec.containers%s", i, path))
		}
		assert.Equal(t, []any{"clickhouse/clickhouse-server:26.7.3", folder, "agent"}, []any{at("[0].image"), at("[0].workingDir"), at("[1].name")})
	}
	assert.Len(t, r.At(t, harness.CHI, "spec.templates.podTemplates"), 2)
}

// All that is rendered counts as guarded, but for what is known to be harmless.
var harmless = regexp.MustCompile(`troubleshoot|configMapPropagationTimeout|\.pdb|serviceTemplates|podTemplates\[\d\]\.metadata|configuration\.(profiles|settings\["(\w+_log|logger)/)|` +
	`schemaPolicy|host\.wait|lifecycle|Probe|[sS]ecurityContext|topologySpread|imagePullPolicy|terminationMessagePolicy|automountServiceAccountToken|enableServiceLinks|\.resources$`)

// overriding is the overrides that put value at a path of an installation.
func overriding(installation any, path resource.PropertyPath, value any) any {
	if len(path) == 0 {
		return value
	}
	if key, isKey := path[0].(string); isKey {
		return harness.Tree{key: overriding(installation.(harness.Tree)[key], path[1:], value)}
	}
	entry := installation.([]any)[path[0].(int)]
	inner := overriding(entry, path[1:], value)
	if block, isBlock := inner.(harness.Tree); isBlock && len(path) > 1 && block["name"] == nil && path[1] != "name" && entry.(harness.Tree)["name"] != nil {
		block["name"] = entry.(harness.Tree)["name"]
	}
	return []any{inner}
}

func TestNoOverrideOfWhatIsRenderedGetsPastTheGuard(t *testing.T) {
	t.Parallel()
	keys := harness.Parse(t, `{replicas: 2, zones: [a], systemLogs: {manageRetention: false, pinStorage: false},
		storage: {mode: s3, size: 10Gi, storageClassName: gp3, cache: {size: 1Gi}}, objectStore: {bucket: abc, region: us-east-2, auth: {secretRef: {name: k}}}}`)
	plain := harness.Construct(t, harness.Cluster, harness.With(t, harness.Cluster, keys)).View(harness.Revealed)
	for input, object := range map[string]string{"installation": harness.CHI, "keeper": harness.CHK} {
		whole := resource.NewPropertyValue(plain[object])
		all, refused := harness.Paths(whole, nil), 0
		for _, path := range all {
			for _, value := range []any{nil, "Delete"} {
				keys["overrides"] = harness.Tree{input: overriding(plain[object], path, value)}
				r := harness.Construct(t, harness.Cluster, harness.With(t, harness.Cluster, keys))
				if r.Err != nil {
					require.ErrorContains(t, r.Err, "overrides."+input)
					refused++
					continue
				}
				got := resource.NewPropertyValue(r.View(harness.Revealed)[object])
				for _, leaf := range all {
					before, _ := leaf.Get(whole)
					after, _ := leaf.Get(got)
					isDigest := before.IsString() && len(before.StringValue()) == 32
					if !before.IsObject() && !before.IsArray() && !isDigest && !harmless.MatchString(leaf.String()) {
						require.Equal(t, before, after, "%s: %v changes %s", path, value, leaf)
					}
				}
			}
		}
		assert.Greater(t, refused, len(all))
	}
}

func TestARemovedAnnotationIsLeftOut(t *testing.T) {
	r := harness.Built(t, harness.Cluster, `{overrides: {installation: {metadata: {annotations: {gone: _remove_, empty: ""}}}}}`)
	annotations := r.At(t, harness.CHI, "metadata.annotations")
	assert.NotContains(t, annotations, "gone")
	assert.Contains(t, annotations, "empty")
}
