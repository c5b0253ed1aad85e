package provider_test

import (
	"context"
	"flag"
	"os"
	"testing"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi-go-provider/integration"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/fakeengine"
)

const (
	cluster  = "ClickHouseCluster"
	keeper   = "ClickHouseKeeper"
	operator = "ClickHouseOperator"
	user     = "ClickHouseUser"
	ddl      = "ClickHouseSchema"
	aRef     = "cluster.v1.eyJuYW1lIjoiYWxwaGEiLCJuYW1lc3BhY2UiOiJub3J0aCIsImNsdXN0ZXJOYW1lIjoibWFpbiIsImNsdXN0ZXJEb21haW4iOiJjbHVzdGVyLmxvY2FsIiwiaWQiOiJhbHBoIiwiaW1hZ2UiOiJzZXJ2ZXI6MjYuNy4zIiwicHVsbFBvbGljeSI6IkFsd2F5cyIsImRhdGFiYXNlcyI6WyJldmVudHMiXX0"
)

type tree = map[string]any

// The least that each resource needs.
var base = map[string]string{
	cluster:  `{namespace: obs, version: "26.7.3", storage: {size: 10Gi}}`,
	keeper:   `{namespace: obs, version: "26.7.3"}`,
	operator: `{}`,
	user:     `{cluster: ` + aRef + `}`,
	ddl:      `{cluster: ` + aRef + `, statements: [SELECT 1]}`,
}

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

func parse(t require.TestingT, text string) tree {
	var parsed tree
	require.NoError(t, yaml.Unmarshal([]byte(text), &parsed))
	return parsed
}

func load[T any](t *testing.T, name string) T {
	text, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	var loaded T
	require.NoError(t, yaml.Unmarshal(text, &loaded))
	return loaded
}

// with replaces top-level keys of a resource's base inputs.
func with(t require.TestingT, kind string, keys tree) resource.PropertyMap {
	inputs := parse(t, base[kind])
	for key, value := range keys {
		inputs[key] = value
	}
	return resource.NewPropertyMapFromMap(inputs)
}

// result is what one Construct registered and returned. Children are keyed by "<Kind> <name>".
type result struct {
	children map[string]fakeengine.Child
	outputs  resource.PropertyMap
	warnings string
	err      error
}

func serve(ctx context.Context, t require.TestingT) integration.Server {
	built, err := provider.New()
	require.NoError(t, err)
	server, err := integration.NewServer(ctx, provider.Name, semver.MustParse(provider.Version), integration.WithProvider(built))
	require.NoError(t, err)
	return server
}

func urn(token string) resource.URN {
	return resource.NewURN("stack", "project", "", tokens.Type(provider.Name+":"+token), "r")
}

// construct runs the component named analytics. It is a preview if an input is unknown.
func construct(t require.TestingT, kind string, inputs resource.PropertyMap) *result {
	return constructNamed(t, kind, "analytics", inputs)
}

func constructNamed(t require.TestingT, kind, name string, inputs resource.PropertyMap, live ...tree) *result {
	r := fakeengine.Construct(t, kind, name, inputs, live...)
	return &result{r.Children, r.Outputs, r.Warnings, r.Err}
}

// built is construct for inputs that must be accepted.
func built(t require.TestingT, kind, keys string) *result {
	r := construct(t, kind, with(t, kind, parse(t, keys)))
	require.NoError(t, r.err)
	return r
}

// view is every child's inputs, and the outputs, with each secret and unknown as the functions give it.
func (r *result) view(secret func(plain any) any) tree {
	view := tree{"outputs": plain(resource.NewProperty(r.outputs), secret)}
	for key, child := range r.children {
		view[key] = plain(resource.NewProperty(child.Inputs), secret)
	}
	return view
}

func revealed(plain any) any { return plain }
func redacted(any) any       { return "[secret]" }

const unknown = "[unknown]"

func plain(value resource.PropertyValue, secret func(any) any) any {
	var replace func(resource.PropertyValue) (any, bool)
	replace = func(v resource.PropertyValue) (any, bool) {
		switch {
		case v.IsComputed(), v.IsOutput() && !v.OutputValue().Known:
			return unknown, true
		case v.IsSecret():
			return secret(v.SecretValue().Element.MapRepl(nil, replace)), true
		case v.IsOutput() && v.OutputValue().Secret:
			return secret(v.OutputValue().Element.MapRepl(nil, replace)), true
		case v.IsOutput():
			return v.OutputValue().Element.MapRepl(nil, replace), true
		}
		return nil, false
	}
	return value.MapRepl(nil, replace)
}

// at returns the revealed value at a path in a child's inputs, or in "outputs". It is nil if there is none.
func (r *result) at(t require.TestingT, key, path string) any {
	view := r.view(revealed)
	require.Contains(t, view, key)
	parsed, err := resource.ParsePropertyPath(path)
	require.NoError(t, err)
	value, _ := parsed.Get(resource.NewPropertyValue(view[key]))
	return value.Mappable()
}

const (
	chi = "ClickHouseInstallation analytics-installation"
	chk = "ClickHouseKeeperInstallation analytics-keeper"
)
