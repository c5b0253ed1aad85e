package harness

import (
	"flag"
	"os"
	"regexp"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
	_ "pgregory.net/rapid" // for its flags
)

// The resources.
const (
	Cluster  = "ClickHouseCluster"
	Keeper   = "ClickHouseKeeper"
	Operator = "ClickHouseOperator"
	User     = "ClickHouseUser"
	Schema   = "ClickHouseSchema"
	Restore  = "ClickHouseRestore"
	// aRef is that of the cluster alpha in the namespace north.
	aRef = "cluster.v1.eyJuYW1lIjoiYWxwaGEiLCJuYW1lc3BhY2UiOiJub3J0aCIsImNsdXN0ZXJOYW1lIjoibWFpbiIsImNsdXN0ZXJEb21haW4iOiJjbHVzdGVyLmxvY2FsIiwiaWQiOiJhbHBoIiwiaW1hZ2UiOiJzZXJ2ZXI6MjYuNy4zIiwicHVsbFBvbGljeSI6IkFsd2F5cyIsImRhdGFiYXNlcyI6WyJldmVudHMiXX0"
)

// Tree is a block of inputs, or an object.
type Tree = map[string]any

// Property tests are seeded. A flag on the command line still wins.
func init() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
}

// SampleProperties has a package's property tests try 25 of their 100 cases, unless EXHAUSTIVE is set. Call it from init, where those are slow.
func SampleProperties() {
	if !isExhaustive() {
		_ = flag.Set("rapid.checks", "25")
	}
}

// The least that each resource needs.
var base = map[string]string{
	Cluster:  `{namespace: obs, version: "26.7.3", storage: {size: 10Gi}}`,
	Keeper:   `{namespace: obs, version: "26.7.3"}`,
	Operator: `{}`,
	User:     `{cluster: ` + aRef + `, grants: []}`,
	Schema:   `{cluster: ` + aRef + `}`,
	Restore:  `{cluster: ` + aRef + `, tables: [events.orders]}`,
}

// Parse reads a block of YAML.
func Parse(t require.TestingT, text string) Tree {
	var parsed Tree
	require.NoError(t, yaml.Unmarshal([]byte(text), &parsed))
	return parsed
}

// Load reads a YAML file of the test's own testdata.
func Load[T any](t *testing.T, name string) T {
	text, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	var loaded T
	require.NoError(t, yaml.Unmarshal(text, &loaded))
	return loaded
}

// With replaces top-level keys of a resource's base inputs.
func With(t require.TestingT, kind string, keys Tree) resource.PropertyMap {
	inputs := Parse(t, base[kind])
	for key, value := range keys {
		inputs[key] = value
	}
	return resource.NewPropertyMapFromMap(inputs)
}

// Built is Construct for inputs that must be accepted.
func Built(t require.TestingT, kind, keys string) *Result {
	r := Construct(t, kind, With(t, kind, Parse(t, keys)))
	require.NoError(t, r.Err)
	return r
}

// Allowing returns the inputs with those tokens as their allowChanges.
func Allowing(inputs resource.PropertyMap, tokens []string) resource.PropertyMap {
	inputs = inputs.Copy()
	inputs["allowChanges"] = resource.NewPropertyValue(tokens)
	return inputs
}

// Matches returns the first group of each match.
func Matches(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}
