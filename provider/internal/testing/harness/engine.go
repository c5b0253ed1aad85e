// Package harness runs a component in tests, with a stand-in for Pulumi's engine, and has the inputs that tests share.
package harness

import (
	"cmp"
	"context"
	"maps"
	"runtime/debug"
	"strings"
	"sync"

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

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider"
)

// A Construct makes megabytes of garbage and keeps next to none, so by default a quarter of the tests' time goes to collecting it.
func init() {
	debug.SetGCPercent(800)
	debug.SetMemoryLimit(1 << 30)
}

// Child is one registered resource.
type Child struct {
	Inputs  resource.PropertyMap
	Request *pulumirpc.RegisterResourceRequest
}

// Result is what one Construct registered and returned. Children are keyed by "<Kind> <name>".
type Result struct {
	Children map[string]Child
	Outputs  resource.PropertyMap
	// Notes is what the component has said that needs no action, a line for each.
	Warnings, Notes string
	Err             error

	mutex sync.Mutex
	site  Site
}

// mostReplicas is what every cluster has had, so that a smaller one has the Step that retires replicas.
const mostReplicas = 3

// record stands in for the engine: it hands each child's inputs back, with what a provider would add.
func (r *Result) record(args pulumi.MockResourceArgs) (string, resource.PropertyMap, error) {
	kind := args.TypeToken[strings.LastIndex(args.TypeToken, ":")+1:]
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if args.Custom && args.RegisterRPC != nil {
		r.Children[kind+" "+args.Name] = Child{args.Inputs, args.RegisterRPC}
	}
	state := args.Inputs.Copy()
	// Only the spec of an object that is read is ever looked at. Sending each child's back would take a sixth of a Construct's time.
	delete(state, "spec")
	// The fake cannot send an unknown back. In a preview, what is missing is unknown.
	maps.DeleteFunc(state, func(_ resource.PropertyKey, value resource.PropertyValue) bool { return value.ContainsUnknowns() })
	switch kind {
	case "Password":
		state["value"] = resource.MakeSecret(resource.NewProperty("password-of-" + args.Name))
	case "Revision":
		if !r.site.IsPreview || r.site.IsUnchanged {
			state["taskID"] = resource.NewProperty("task" + r.site.Revision)
		}
		if _, isCluster := args.Inputs["pod"]; isCluster {
			state["history"] = resource.NewPropertyValue(Tree{"mostReplicas": mostReplicas, "startsAll": true, "isFirst": true})
		}
	case "Pin":
		if value, ok := state["value"]; ok {
			state["pinned"] = value
		}
	case "Role":
		state["arn"], state["name"] = resource.NewProperty("arn:role"), resource.NewProperty("role")
	case "Step":
		if state = (resource.PropertyMap{}); !r.site.IsPreview || r.site.IsUnchanged {
			state["notes"] = resource.NewProperty("")
		}
	case "ConfigMap", "Secret", "ServiceAccount":
		metadata := Tree{"name": args.Name + "-0123abcd"}
		if strings.HasSuffix(args.Name, "-witness") {
			metadata = r.site.witness(args.Name+"-0123abcd", args.Inputs)
		}
		state["metadata"] = resource.NewPropertyValue(metadata)
	case "ClickHouseInstallation", "ClickHouseInstallationPatch", "ClickHouseKeeperInstallation", "Job":
		state["metadata"] = resource.NewPropertyValue(Tree{"uid": "uid", "generation": 1, "name": args.Name + "-0123abcd"})
	}
	return "id", state, nil
}

// monitor adds to the library's fake what the engine knows of providers.
type monitor struct {
	*fake.ResourceMonitorServer
	site Site
}

// Construct runs the component named analytics. It is a preview if an input is unknown.
func Construct(t require.TestingT, kind string, inputs resource.PropertyMap) *Result {
	var site Site
	if inputs.HasValue("passwordSource") {
		site.API = withPasswordSource()
		defer site.API.Close()
	}
	return site.Construct(t, kind, inputs)
}

// Construct runs a component.
func (s Site) Construct(t require.TestingT, kind string, inputs resource.PropertyMap) *Result {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	r, engine := &Result{Children: map[string]Child{}, site: s}, fake.NewEngineServer()
	engineAddress, _, err := fake.StartEngineServer(ctx, engine)
	require.NoError(t, err)
	monitorAddress, _, err := fake.StartMonitorServer(ctx, monitor{fake.NewResourceMonitorServer(&fake.SimpleMonitor{NewResourceF: r.record}), s})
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
		Project: "project", Stack: "stack", Type: provider.Name + ":index:" + kind, Name: cmp.Or(s.Name, "analytics"), Inputs: marshalled,
		DryRun: s.IsPreview || inputs.ContainsUnknowns(), MonitorEndpoint: monitorAddress, AcceptsOutputValues: true, Parallel: 1,
	})
	r.Err = err
	r.Outputs, err = plugin.UnmarshalProperties(response.GetState(), keepMarks)
	require.NoError(t, err)
	for _, log := range engine.Logs() {
		if log.GetSeverity() == pulumirpc.LogSeverity_WARNING {
			r.Warnings += log.GetMessage()
		} else if !log.GetEphemeral() {
			r.Notes += log.GetMessage() + "\n"
		}
	}
	return r
}

// Serve returns the provider, for calls to its private resources and for its schema.
func Serve(ctx context.Context, t require.TestingT) integration.Server {
	Built, err := provider.New()
	require.NoError(t, err)
	server, err := integration.NewServer(ctx, provider.Name, semver.MustParse(provider.Version), integration.WithProvider(Built))
	require.NoError(t, err)
	return server
}

// URN names a resource of that token, such as state:Pin.
func URN(token string) resource.URN {
	return resource.NewURN("stack", "project", "", tokens.Type(provider.Name+":"+token), "r")
}
