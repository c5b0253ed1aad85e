package provider_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

func init() { harness.SampleProperties() }

// These decide which children exist, or are blocks that hold something that does.
var structural = regexp.MustCompile(`^(createNamespace|shards|replicas|keeper(\.replicas|\.external)?|.*\.enabled|admin|metrics|crdHook|` +
	`probes(\.\w+)?|systemLogs(\.tables(\.\w+)?)?|storage\.mode|backup(\.drill)?|restore|` +
	`users(\[\d\](\.name)?)?|.*passwordSecretRef|passwordSource|paused|replicateTables|adoptExisting|networkPolicy|(monitoring\.)?(monitoring|serviceMonitor|alerts|dashboard)|objectStore(\.createBucket|\.auth(\.\w+)?)?)$`)

func mustBeKnown(f harness.Full, path resource.PropertyPath) bool {
	// The operator's block of that name only says where Prometheus runs.
	if f.Kind == harness.Operator && path.String() == "monitoring" {
		return false
	}
	return f.Kind != harness.Restore && structural.MatchString(path.String()) || f.Kind == harness.Cluster && path.String() == "storage"
}

// agrees checks that whatever a preview shows is what the update then does.
func agrees(t require.TestingT, preview, update any, path string) {
	switch preview := preview.(type) {
	case harness.Tree:
		require.IsType(t, preview, update, path)
		for key, value := range preview {
			// A test that needs objects in Kubernetes gets a server of its own, on another port.
			if key != step.ConnectionInput || !strings.Contains(path, "/Step ") {
				agrees(t, value, update.(harness.Tree)[key], path+"/"+key)
			}
		}
	case []any:
		require.Len(t, update, len(preview), path)
		for i, value := range preview {
			agrees(t, value, update.([]any)[i], fmt.Sprint(path, "/", i))
		}
	default:
		if preview != harness.Unknown {
			require.Equal(t, preview, update, path)
		}
	}
}

func checkUnknown(t require.TestingT, f harness.Full, at ...resource.PropertyPath) {
	preview := f.Construct(t, f.A, harness.AsUnknown, at...)
	if slices.ContainsFunc(at, func(path resource.PropertyPath) bool { return mustBeKnown(f, path) }) {
		require.ErrorContains(t, preview.Err, "must be known at preview", at)
		return
	}
	require.NoError(t, preview.Err, at)
	other, shown := f.Construct(t, f.B, harness.Unmarked, at...), preview.View(harness.Revealed)
	require.NoError(t, other.Err, at)
	for _, update := range []harness.Tree{f.View(t), other.View(harness.Revealed)} {
		// Programs may pass all of tls as an Output, so a preview of that cannot tell whether there is a Certificate.
		if update = maps.Clone(update); slices.ContainsFunc(at, func(path resource.PropertyPath) bool { return path.String() == "tls" }) {
			delete(update, "Certificate analytics-certificate")
		}
		require.ElementsMatch(t, slices.Collect(maps.Keys(update)), slices.Collect(maps.Keys(shown)), at)
		agrees(t, shown, update, fmt.Sprint(at))
	}
}

// checkSecret shows that plain state is the same whatever the secret is, so nothing derived from it leaks either.
func checkSecret(t require.TestingT, f harness.Full, at ...resource.PropertyPath) {
	a, b := f.Construct(t, f.A, resource.MakeSecret, at...), f.Construct(t, f.B, resource.MakeSecret, at...)
	require.NoError(t, a.Err, at)
	require.NoError(t, b.Err, at)
	// Which children exist cannot be hidden.
	if slices.Equal(slices.Sorted(maps.Keys(a.Children)), slices.Sorted(maps.Keys(b.Children))) {
		require.Equal(t, a.View(harness.Redacted), b.View(harness.Redacted), at)
	}
	for _, object := range []string{harness.CHI, harness.CHK} {
		require.Equal(t, f.View(t)[object], a.View(harness.Revealed)[object], "a secret must not restart a pod")
	}
}

func TestAnUnknownOrSecretAtEachPath(t *testing.T) {
	t.Parallel()
	for _, f := range harness.FullInputs(t) {
		t.Run(f.Name, func(t *testing.T) {
			t.Parallel()
			for _, path := range f.Sample() {
				t.Run(path.String(), func(t *testing.T) {
					checkUnknown(t, f, path)
					checkSecret(t, f, path)
				})
			}
		})
	}
}

func TestUnknownsAndSecretsAtManyPaths(t *testing.T) {
	t.Parallel()
	all := harness.FullInputs(t)
	rapid.Check(t, func(t *rapid.T) {
		f := rapid.SampledFrom(all).Draw(t, "inputs")
		at := rapid.SliceOfN(rapid.SampledFrom(f.Paths()), 2, 6).Draw(t, "paths")
		if rapid.Bool().Draw(t, "secret") {
			checkSecret(t, f, at...)
		} else {
			checkUnknown(t, f, at...)
		}
	})
}

func TestASecretOfAnyShapeIsInNoMessageOrPlainState(t *testing.T) {
	t.Parallel()
	for _, f := range harness.FullInputs(t) {
		t.Run(f.Name, func(t *testing.T) {
			t.Parallel()
			for _, path := range f.Sample() {
				for _, canary := range []any{"canary", "Canary <&'", harness.Tree{"canary": "canary"}, []any{"canary!"}} {
					r := f.Construct(t, f.A, func(resource.PropertyValue) resource.PropertyValue {
						return resource.MakeSecret(resource.NewPropertyValue(canary))
					}, path)
					shown, err := json.Marshal(r.View(harness.Redacted))
					require.NoError(t, err)
					// A user's name is in those of its children, and the warning says so.
					if strings.Contains(r.Warnings, path.String()+": is secret, but names an object") {
						shown = bytes.ReplaceAll(shown, []byte("analytics-user-canary\":"), nil)
					}
					assert.NotContains(t, strings.ToLower(fmt.Sprint(string(shown), r.Err, r.Warnings)), "canary", path)
				}
			}
		})
	}
}

func TestNoPasswordIsPlainOrMakesAnotherOutputSecret(t *testing.T) {
	for _, kind := range []string{harness.Cluster, harness.Operator, harness.User} {
		r := harness.Built(t, kind, `{}`)
		assert.Contains(t, fmt.Sprint(r.View(harness.Revealed)), "password-of-")
		assert.NotContains(t, fmt.Sprint(r.View(harness.Redacted)), "password-of-")
		for name, output := range r.Outputs {
			assert.Equal(t, strings.HasPrefix(string(name), "password"), output.ContainsSecrets(), name)
		}
	}
}

func TestAPasswordGivenAsPlainTextIsKeptAsASecret(t *testing.T) {
	// The SHA-256 of the canary.
	const canary, hash = "canary-password", "f761d6830e37d76f64d090ea1ebf0288a7efba777605e3b9b140ea0569daaab0"
	for _, r := range []*harness.Result{harness.Built(t, harness.Cluster, `{users: [{name: app, password: `+canary+`, grants: []}]}`), harness.Built(t, harness.User, `{password: `+canary+`}`)} {
		assert.Contains(t, fmt.Sprint(r.View(harness.Revealed)), hash)
		assert.NotRegexp(t, canary+"|"+hash+"|"+base64.StdEncoding.EncodeToString([]byte(canary)), fmt.Sprint(r.View(harness.Redacted)))
	}
}
