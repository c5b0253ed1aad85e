package provider_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// full is a resource's inputs twice over.
type full struct {
	Name, Kind string
	A, B       tree
}

// paths lists every value inside value, blocks and lists too.
func paths(value resource.PropertyValue, at resource.PropertyPath) []resource.PropertyPath {
	var found []resource.PropertyPath
	visit := func(key any, inner resource.PropertyValue) {
		path := append(slices.Clone(at), key)
		found = append(append(found, path), paths(inner, path)...)
	}
	if value.IsObject() {
		for _, key := range value.ObjectValue().StableKeys() {
			visit(string(key), value.ObjectValue()[key])
		}
	} else if value.IsArray() {
		for i, element := range value.ArrayValue() {
			visit(i, element)
		}
	}
	return found
}

func (f full) paths() []resource.PropertyPath { return paths(resource.NewPropertyValue(f.A), nil) }

type mark func(resource.PropertyValue) resource.PropertyValue

func unmarked(v resource.PropertyValue) resource.PropertyValue { return v }

func asUnknown(resource.PropertyValue) resource.PropertyValue {
	return resource.MakeComputed(resource.NewProperty(""))
}

// construct runs A, with the marked values of source at some paths.
func (f full) construct(t require.TestingT, source tree, mark mark, at ...resource.PropertyPath) *result {
	inputs := resource.NewProperty(with(t, f.Kind, f.A))
	for _, path := range at {
		value, ok := path.Get(resource.NewPropertyValue(source))
		require.True(t, ok, path)
		path.Set(inputs, mark(value)) // inside a block that is marked already, there is nothing to set
	}
	return construct(t, f.Kind, inputs.ObjectValue())
}

var plainViews sync.Map

// view is what A renders with no marks.
func (f full) view(t require.TestingT) tree {
	if view, ok := plainViews.Load(f.Name); ok {
		return view.(tree)
	}
	r := f.construct(t, f.A, unmarked)
	require.NoError(t, r.err)
	view, _ := plainViews.LoadOrStore(f.Name, r.view(revealed))
	return view.(tree)
}

// These decide which children exist, or are blocks that hold something that does.
var structural = regexp.MustCompile(`^(createNamespace|shards|replicas|keeper(\.replicas|\.external)?|.*\.enabled|admin|metrics|crdHook|` +
	`probes(\.\w+)?|systemLogs(\.tables(\.\w+)?)?|storage\.mode|backup|restore|` +
	`users(\[\d\](\.name)?)?|.*passwordSecretRef|passwordSource|paused|adoptExisting|networkPolicy|(monitoring\.)?(monitoring|serviceMonitor|alerts)|objectStore(\.createBucket|\.auth(\.\w+)?)?)$`)

func (f full) mustBeKnown(path resource.PropertyPath) bool {
	return structural.MatchString(path.String()) || f.Kind == cluster && path.String() == "storage"
}

// agrees checks that whatever a preview shows is what the update then does.
func agrees(t require.TestingT, preview, update any, path string) {
	switch preview := preview.(type) {
	case tree:
		require.IsType(t, preview, update, path)
		for key, value := range preview {
			agrees(t, value, update.(tree)[key], path+"/"+key)
		}
	case []any:
		require.Len(t, update, len(preview), path)
		for i, value := range preview {
			agrees(t, value, update.([]any)[i], fmt.Sprint(path, "/", i))
		}
	default:
		if preview != unknown {
			require.Equal(t, preview, update, path)
		}
	}
}

func (f full) checkUnknown(t require.TestingT, at ...resource.PropertyPath) {
	preview := f.construct(t, f.A, asUnknown, at...)
	if slices.ContainsFunc(at, f.mustBeKnown) {
		require.ErrorContains(t, preview.err, "must be known at preview", at)
		return
	}
	require.NoError(t, preview.err, at)
	other, shown := f.construct(t, f.B, unmarked, at...), preview.view(revealed)
	require.NoError(t, other.err, at)
	for _, update := range []tree{f.view(t), other.view(revealed)} {
		require.ElementsMatch(t, slices.Collect(maps.Keys(update)), slices.Collect(maps.Keys(shown)), at)
		agrees(t, shown, update, fmt.Sprint(at))
	}
}

// checkSecret shows that plain state is the same whatever the secret is, so nothing derived from it leaks either.
func (f full) checkSecret(t require.TestingT, at ...resource.PropertyPath) {
	a, b := f.construct(t, f.A, resource.MakeSecret, at...), f.construct(t, f.B, resource.MakeSecret, at...)
	require.NoError(t, a.err, at)
	require.NoError(t, b.err, at)
	// Which children exist cannot be hidden.
	if slices.Equal(slices.Sorted(maps.Keys(a.children)), slices.Sorted(maps.Keys(b.children))) {
		require.Equal(t, a.view(redacted), b.view(redacted), at)
	}
	for _, object := range []string{chi, chk} {
		require.Equal(t, f.view(t)[object], a.view(revealed)[object], "a secret must not restart a pod")
	}
}

func TestAnUnknownOrSecretAtEachPath(t *testing.T) {
	for _, f := range load[[]full](t, "full.yaml") {
		t.Run(f.Name, func(t *testing.T) {
			t.Parallel()
			for _, path := range f.paths() {
				f.checkUnknown(t, path)
				f.checkSecret(t, path)
			}
		})
	}
}

func TestUnknownsAndSecretsAtManyPaths(t *testing.T) {
	t.Parallel()
	all := load[[]full](t, "full.yaml")
	rapid.Check(t, func(t *rapid.T) {
		f := rapid.SampledFrom(all).Draw(t, "inputs")
		at := rapid.SliceOfN(rapid.SampledFrom(f.paths()), 2, 6).Draw(t, "paths")
		if rapid.Bool().Draw(t, "secret") {
			f.checkSecret(t, at...)
		} else {
			f.checkUnknown(t, at...)
		}
	})
}

func TestASecretOfAnyShapeIsInNoMessageOrPlainState(t *testing.T) {
	t.Parallel()
	for _, f := range load[[]full](t, "full.yaml") {
		for _, path := range f.paths() {
			for _, canary := range []any{"canary", "Canary <&'", tree{"canary": "canary"}, []any{"canary!"}} {
				r := f.construct(t, f.A, func(resource.PropertyValue) resource.PropertyValue {
					return resource.MakeSecret(resource.NewPropertyValue(canary))
				}, path)
				shown, err := json.Marshal(r.view(redacted))
				require.NoError(t, err)
				// A user's name is in those of its children, and the warning says so.
				if strings.Contains(r.warnings, path.String()+": is secret, but names an object") {
					shown = bytes.ReplaceAll(shown, []byte("analytics-user-canary\":"), nil)
				}
				assert.NotContains(t, strings.ToLower(fmt.Sprint(string(shown), r.err, r.warnings)), "canary", path)
			}
		}
	}
}

func TestConnectionIsKnownWhileOtherInputsAreNot(t *testing.T) {
	inputs := with(t, cluster, nil)
	inputs["version"], inputs["operator"] = asUnknown(inputs["version"]), asUnknown(inputs["version"])
	r := construct(t, cluster, inputs)
	require.NoError(t, r.err)
	assert.Equal(t, "clickhouse-analytics.obs.svc.cluster.local", r.at(t, "outputs", "connection.host"))
}

func TestNoPasswordIsPlainOrMakesAnotherOutputSecret(t *testing.T) {
	for _, kind := range []string{cluster, operator, user} {
		r := built(t, kind, `{}`)
		assert.Contains(t, fmt.Sprint(r.view(revealed)), "password-of-")
		assert.NotContains(t, fmt.Sprint(r.view(redacted)), "password-of-")
		for name, output := range r.outputs {
			assert.Equal(t, strings.HasPrefix(string(name), "password"), output.ContainsSecrets(), name)
		}
	}
}
