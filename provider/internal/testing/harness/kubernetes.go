package harness

import (
	"cmp"
	"context"
	"net/http"
	"path"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/fakekube"
)

// Site is where a component runs. The zero value has a provider that renders files, so that there is no cluster to look at.
type Site struct {
	// Name is the component's, analytics by default.
	Name string
	// Revision ends each taskID.
	Revision string
	// API is the provider's cluster.
	API *fakekube.API
	// IsPreview makes a preview also of inputs that are all known. Its Steps have yet to run, unless IsUnchanged is set.
	IsPreview, IsUnchanged bool
}

const (
	providerURN = "urn:pulumi:stack::project::pulumi:providers:kubernetes::default"
	witnessUID  = "uid-of-witness"
)

// Invoke answers what the engine knows of a resource: which provider has made it, or the configuration of that provider.
func (m monitor) Invoke(ctx context.Context, req *pulumirpc.ResourceInvokeRequest) (*pulumirpc.ResourceInvokeResponse, error) {
	if req.GetTok() != "pulumi:pulumi:getResource" {
		return m.ResourceMonitorServer.Invoke(ctx, req)
	}
	config := Tree{"renderYamlToDirectory": "rendered"}
	if m.site.API != nil {
		config = Tree{"kubeconfig": m.site.API.Kubeconfig()}
	}
	// The plugin remembers a connection by the reference of its provider, and tests run side by side.
	found, err := structpb.NewStruct(Tree{"provider": providerURN + "::" + kube.Sum(config), "state": config})
	return &pulumirpc.ResourceInvokeResponse{Return: found}, err
}

// witness is the metadata of the ConfigMap by which a component knows its cluster. It is put into that cluster too.
func (s Site) witness(name string, inputs resource.PropertyMap) Tree {
	metadata := Tree{"name": name}
	if s.API == nil {
		return metadata
	}
	given, _ := plain(inputs["metadata"], Revealed).(Tree)
	metadata["namespace"], metadata["uid"] = cmp.Or(given["namespace"], any("obs")), witnessUID
	s.API.Put(live.ConfigMaps, metadata["namespace"].(string), Tree{"metadata": metadata})
	return metadata
}

// withPasswordSource returns a cluster that has any installation, and any Secret. Each Secret has a password under two keys.
func withPasswordSource() *fakekube.API {
	api, password := fakekube.Start(), []byte("password-of-source\n")
	api.Answer = func(request *http.Request) any {
		return map[string]any{
			live.Secrets.Resource:       Tree{"data": map[string][]byte{"one": password, "two": password, "short": []byte("short")}},
			live.Installations.Resource: Tree{},
		}[path.Base(path.Dir(request.URL.Path))]
	}
	return api
}

// Adopting previews a cluster in a namespace that has those objects.
func Adopting(t require.TestingT, inputs resource.PropertyMap, objects ...Tree) *Result {
	api := fakekube.Start()
	defer api.Close()
	kinds := map[any]live.Kind{
		"ClickHouseInstallation": live.Installations, "ClickHouseKeeperInstallation": live.Keepers, "StatefulSet": live.StatefulSets, "PersistentVolumeClaim": live.Claims,
	}
	for _, object := range objects {
		api.Put(kinds[object["kind"]], "obs", object)
	}
	return Site{API: api, IsPreview: true}.Construct(t, Cluster, inputs)
}
