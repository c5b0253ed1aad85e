package harness

import (
	"bytes"
	_ "embed"
	"hash/crc32"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

//go:embed full.yaml
var fullText []byte

// FullInputs returns the entries of full.yaml, which between them give every input.
func FullInputs(t require.TestingT) (all []Full) {
	// Each test runs in its own package's folder, so a path in the file starts with $HARNESS.
	_, file, _, _ := runtime.Caller(0)
	require.NoError(t, yaml.Unmarshal(bytes.ReplaceAll(fullText, []byte("$HARNESS"), []byte(filepath.Dir(file))), &all))
	return all
}

// Full is two sets of inputs of one resource, which differ at every value.
type Full struct {
	Name, Kind string
	A, B       Tree
}

// Unmarked is the Mark that changes nothing.
func Unmarked(v resource.PropertyValue) resource.PropertyValue { return v }

// AsUnknown is the Mark of an Output that has no value yet.
func AsUnknown(resource.PropertyValue) resource.PropertyValue {
	return resource.MakeComputed(resource.NewProperty(""))
}

// Mark makes a value secret or unknown.
type Mark func(resource.PropertyValue) resource.PropertyValue

var plainViews sync.Map

// Paths lists every value inside value, blocks and lists too.
func Paths(value resource.PropertyValue, at resource.PropertyPath) []resource.PropertyPath {
	var found []resource.PropertyPath
	visit := func(key any, inner resource.PropertyValue) {
		path := append(slices.Clone(at), key)
		found = append(append(found, path), Paths(inner, path)...)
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

// Paths lists every value of A.
func (f Full) Paths() []resource.PropertyPath { return Paths(resource.NewPropertyValue(f.A), nil) }

// Sample is Paths if EXHAUSTIVE is set, as make test-full does. Otherwise it is about one in eight of them, as a test takes several
// Constructs for each of some 550. A hash picks them, so that a new input does not change which of the others are tried.
func (f Full) Sample() []resource.PropertyPath {
	paths := f.Paths()
	if isExhaustive() {
		return paths
	}
	// The first one stays, so that no entry goes untried.
	return append(paths[:1], slices.DeleteFunc(paths[1:], func(path resource.PropertyPath) bool {
		return crc32.ChecksumIEEE([]byte(path.String()))%8 != 0
	})...)
}

func isExhaustive() bool { return os.Getenv("EXHAUSTIVE") != "" }

// Construct runs A, with the marked values of source at some paths.
func (f Full) Construct(t require.TestingT, source Tree, mark Mark, at ...resource.PropertyPath) *Result {
	inputs := resource.NewProperty(With(t, f.Kind, f.A))
	for _, path := range at {
		value, ok := path.Get(resource.NewPropertyValue(source))
		require.True(t, ok, path)
		path.Set(inputs, mark(value)) // inside a block that is marked already, there is nothing to set
	}
	return Construct(t, f.Kind, inputs.ObjectValue())
}

// View is what A renders with no marks.
func (f Full) View(t require.TestingT) Tree {
	if view, ok := plainViews.Load(f.Name); ok {
		return view.(Tree)
	}
	r := f.Construct(t, f.A, Unmarked)
	require.NoError(t, r.Err)
	view, _ := plainViews.LoadOrStore(f.Name, r.View(Revealed))
	return view.(Tree)
}
