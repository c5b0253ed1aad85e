package provider_test

import (
	"context"
	"encoding/base64"
	"flag"
	"maps"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi-go-provider/integration"
	"github.com/pulumi/pulumi-go-provider/integration/fake"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	hosting "github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider"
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

type child struct {
	inputs  resource.PropertyMap
	request *pulumirpc.RegisterResourceRequest
}

// result is what one Construct registered and returned. Children are keyed by "<Kind> <name>".
type result struct {
	mutex    sync.Mutex
	children map[string]child
	outputs  resource.PropertyMap
	warnings string
	err      error
}

// record stands in for the engine: it hands each child's inputs back, with what a provider would add.
func (r *result) record(args pulumi.MockResourceArgs) (string, resource.PropertyMap, error) {
	kind := args.TypeToken[strings.LastIndex(args.TypeToken, ":")+1:]
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if args.Custom && args.RegisterRPC != nil {
		r.children[kind+" "+args.Name] = child{args.Inputs, args.RegisterRPC}
	}
	state := args.Inputs.Copy()
	// The fake cannot send an unknown back. In a preview, what is missing is unknown.
	maps.DeleteFunc(state, func(_ resource.PropertyKey, value resource.PropertyValue) bool { return value.ContainsUnknowns() })
	switch kind {
	case "Password":
		state["value"] = resource.MakeSecret(resource.NewProperty("password-of-" + args.Name))
	case "Revision":
		state["taskID"] = resource.NewProperty("task")
	case "Pin":
		if value, ok := state["value"]; ok {
			state["pinned"] = value
		}
	case "Role":
		state["arn"], state["name"] = resource.NewProperty("arn:role"), resource.NewProperty("role")
	case "ConfigMap", "Secret":
		state["metadata"] = resource.NewPropertyValue(tree{"name": args.Name + "-0123abcd"})
	case "ClickHouseInstallation", "ClickHouseInstallationPatch", "ClickHouseKeeperInstallation", "Job":
		state["metadata"] = resource.NewPropertyValue(tree{"uid": "uid", "generation": 1})
	}
	return "id", state, nil
}

func serve(ctx context.Context, t require.TestingT) integration.Server {
	built, err := provider.New()
	require.NoError(t, err)
	server, err := integration.NewServer(ctx, provider.Name, semver.MustParse(provider.Version), integration.WithProvider(built))
	require.NoError(t, err)
	return server
}

func urn(token, name string) resource.URN {
	return resource.NewURN("stack", "project", "", tokens.Type(provider.Name+":"+token), name)
}

// construct runs the component named analytics. It is a preview if an input is unknown.
func construct(t require.TestingT, kind string, inputs resource.PropertyMap) *result {
	return constructNamed(t, kind, "analytics", inputs)
}

// monitor adds reads to the library's fake. They find a live object, or else one that holds a password under two keys.
type monitor struct {
	*fake.ResourceMonitorServer
	live []tree
}

func (monitor) RegisterPackage(_ context.Context, req *pulumirpc.RegisterPackageRequest) (*pulumirpc.RegisterPackageResponse, error) {
	return &pulumirpc.RegisterPackageResponse{Ref: req.GetName()}, nil
}

func (m monitor) ReadResource(_ context.Context, req *pulumirpc.ReadResourceRequest) (*pulumirpc.ReadResourceResponse, error) {
	password := base64.StdEncoding.EncodeToString([]byte("password-of-source\n"))
	object := tree{"data": tree{"one": password, "two": password, "short": "c2hvcnQ="}}
	for _, live := range m.live {
		if strings.HasSuffix(req.GetType(), ":"+live["kind"].(string)) && req.GetId() == "obs/"+live["metadata"].(tree)["name"].(string) {
			object = live
		}
	}
	found, err := structpb.NewStruct(object)
	return &pulumirpc.ReadResourceResponse{Urn: string(urn("read:Read", req.GetName())), Properties: found}, err
}

func constructNamed(t require.TestingT, kind, name string, inputs resource.PropertyMap, live ...tree) *result {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	r, engine := &result{children: map[string]child{}}, fake.NewEngineServer()
	engineAddress, _, err := fake.StartEngineServer(ctx, engine)
	require.NoError(t, err)
	monitorAddress, _, err := fake.StartMonitorServer(ctx, monitor{fake.NewResourceMonitorServer(&fake.SimpleMonitor{NewResourceF: r.record}), live})
	require.NoError(t, err)
	host, err := hosting.NewHostClient(engineAddress)
	require.NoError(t, err)
	defer host.Close()
	server, err := provider.Server(host)
	require.NoError(t, err)

	keepMarks := plugin.MarshalOptions{KeepUnknowns: true, KeepSecrets: true, KeepOutputValues: true}
	marshalled, err := plugin.MarshalProperties(inputs, keepMarks)
	require.NoError(t, err)
	response, err := server.Construct(ctx, &pulumirpc.ConstructRequest{
		Project: "project", Stack: "stack", Type: provider.Name + ":index:" + kind, Name: name, Inputs: marshalled,
		DryRun: inputs.ContainsUnknowns(), MonitorEndpoint: monitorAddress, AcceptsOutputValues: true, Parallel: 1,
	})
	r.err = err
	r.outputs, err = plugin.UnmarshalProperties(response.GetState(), keepMarks)
	require.NoError(t, err)
	for _, log := range engine.Logs() {
		r.warnings += log.GetMessage()
	}
	return r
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
		view[key] = plain(resource.NewProperty(child.inputs), secret)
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
