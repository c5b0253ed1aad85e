package provider_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAUsersAffinityNeverWeakensAZonePin(t *testing.T) {
	const affinity = `{affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
		{matchExpressions: [{key: disk, operator: Exists}]}, {matchFields: [{key: metadata.name, operator: In, values: [n]}]}]}}}}`
	r := built(t, cluster, `{replicas: 2, zones: [a, b], pod: `+affinity+`, keeper: {pod: `+affinity+`}}`)
	for _, object := range []string{chi, chk} {
		for i, zone := range []string{"a", "b"} {
			pin := `{key: topology.kubernetes.io/zone, operator: In, values: [` + zone + `]}`
			assert.Equal(t, parse(t, `{nodeSelectorTerms: [{matchExpressions: [{key: disk, operator: Exists}, `+pin+`]},
				{matchFields: [{key: metadata.name, operator: In, values: [n]}], matchExpressions: [`+pin+`]}]}`),
				r.at(t, object, fmt.Sprintf("spec.templates.podTemplates[%d].spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution", i)))
		}
	}
}

func TestJobsFollowThePodsTolerationsAndUser(t *testing.T) {
	r := built(t, cluster, `{replicas: 2, databases: [{name: a, engine: Atomic}],
		pod: {tolerations: [{key: dedicated, operator: Exists}], securityContext: {runAsUser: 5000}}, keeper: {pod: {securityContext: {runAsUser: 5000}}}}`)
	want, jobs := []any{tree{"key": "dedicated", "operator": "Exists"}}, 0
	assert.Equal(t, want, r.at(t, chk, pod+".tolerations"))
	attached := tree{"cluster": r.at(t, "outputs", "ref")}
	for _, r := range []*result{r, construct(t, user, with(t, user, attached)), construct(t, ddl, with(t, ddl, attached))} {
		for key := range r.children {
			if key[:4] == "Job " {
				jobs++
				assert.Equal(t, want, r.at(t, key, "spec.template.spec.tolerations"), key)
				assert.EqualValues(t, 5000, r.at(t, key, "spec.template.spec.securityContext.runAsUser"), key)
			}
		}
	}
	assert.Equal(t, 8, jobs)
}

func TestAPodCanOptBackInToAMesh(t *testing.T) {
	r := built(t, cluster, `{pod: {annotations: {sidecar.istio.io/inject: "true", linkerd.io/inject: enabled}}}`)
	assert.Equal(t, tree{"labels": tree{}, "annotations": tree{"sidecar.istio.io/inject": "true", "linkerd.io/inject": "enabled"}},
		r.at(t, chi, "spec.templates.podTemplates[0].metadata"))
}

func TestOverridesMergeListsByNameIntoEveryZone(t *testing.T) {
	r := built(t, cluster, `{replicas: 2, zones: [a, b], overrides: {installation: {spec: {templates: {podTemplates: [
		{name: server, spec: {containers: [{name: agent, image: agent}, {name: clickhouse, workingDir: /all}]}},
		{name: server-b, spec: {containers: [{name: clickhouse, workingDir: /b}]}}]}}}}}`)
	for i, folder := range []string{"/all", "/b"} {
		at := func(path string) any {
			return r.at(t, chi, fmt.Sprintf("spec.templates.podTemplates[%d].spec.containers%s", i, path))
		}
		assert.Equal(t, []any{"clickhouse/clickhouse-server:26.7.3", folder, "agent"}, []any{at("[0].image"), at("[0].workingDir"), at("[1].name")})
	}
	assert.Len(t, r.at(t, chi, "spec.templates.podTemplates"), 2)
}

// All that is rendered counts as guarded, but for what is known to be harmless.
var harmless = regexp.MustCompile(`troubleshoot|configMapPropagationTimeout|\.pdb|serviceTemplates|podTemplates\[\d\]\.metadata|configuration\.(profiles|settings\["\w+_log/)|` +
	`Probe|[sS]ecurityContext|topologySpread|imagePullPolicy|terminationMessagePolicy|automountServiceAccountToken|enableServiceLinks|\.resources$`)

// overriding is the overrides that put value at a path of an installation.
func overriding(installation any, path resource.PropertyPath, value any) any {
	if len(path) == 0 {
		return value
	}
	if key, isKey := path[0].(string); isKey {
		return tree{key: overriding(installation.(tree)[key], path[1:], value)}
	}
	entry := installation.([]any)[path[0].(int)]
	inner := overriding(entry, path[1:], value)
	if block, isBlock := inner.(tree); isBlock && len(path) > 1 && block["name"] == nil && path[1] != "name" && entry.(tree)["name"] != nil {
		block["name"] = entry.(tree)["name"]
	}
	return []any{inner}
}

func TestNoOverrideOfWhatIsRenderedGetsPastTheGuard(t *testing.T) {
	t.Parallel()
	keys := parse(t, `{replicas: 2, zones: [a], systemLogs: {manageRetention: false, pinStorage: false},
		storage: {mode: s3, size: 10Gi, storageClassName: gp3, cache: {size: 1Gi}}, objectStore: {bucket: abc, region: us-east-2, auth: {secretRef: {name: k}}}}`)
	plain := construct(t, cluster, with(t, cluster, keys)).view(revealed)
	for input, object := range map[string]string{"installation": chi, "keeper": chk} {
		whole := resource.NewPropertyValue(plain[object])
		all, refused := paths(whole, nil), 0
		for _, path := range all {
			for _, value := range []any{nil, "Delete"} {
				keys["overrides"] = tree{input: overriding(plain[object], path, value)}
				r := construct(t, cluster, with(t, cluster, keys))
				if r.err != nil {
					require.ErrorContains(t, r.err, "overrides."+input)
					refused++
					continue
				}
				got := resource.NewPropertyValue(r.view(revealed)[object])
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
