package loopback

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
	batchv1 "k8s.io/api/batch/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

type tree = map[string]any

// Cluster renders the ClickHouseCluster, from YAML inputs on top of the least that it needs. No server changes until Deliver or Restart.
func (n *Network) Cluster(inputs ...string) {
	n.t.Helper()
	r := n.construct("ClickHouseCluster", "analytics", n.withLeast(inputs))
	n.API.change(func() { n.API.installation = n.objects["ClickHouseInstallation analytics-installation"] })
	n.objects["ref"] = tree{"ref": r.At(n.t, "outputs", "ref")}
}

func (n *Network) withLeast(inputs []string) []string {
	return append([]string{`{namespace: obs, version: "` + n.Version + `", storage: {size: 1Gi}}`}, inputs...)
}

// Keeper renders a ClickHouseKeeper.
func (n *Network) Keeper() {
	n.t.Helper()
	n.construct("ClickHouseKeeper", "analytics", []string{`{namespace: obs, version: "` + n.Version + `"}`})
}

// Attached renders a ClickHouseUser or ClickHouseSchema of the cluster, from YAML inputs on top of the least that it needs.
func (n *Network) Attached(kind, name, inputs string) {
	n.t.Helper()
	least := `{cluster: ` + n.objects["ref"]["ref"].(string)
	if kind == harness.User {
		least += `, grants: []`
	}
	n.construct(kind, name, []string{least + `}`, inputs})
}

// construct keeps each child under "<Kind> <name in Pulumi>", and a Secret or ConfigMap also under the name that pods know it by.
func (n *Network) construct(kind, name string, layers []string) *harness.Result {
	n.t.Helper()
	properties := n.properties(layers)
	site := harness.Site{Name: name}
	if kind == harness.Cluster {
		// A server takes other files under the same taskID for a hand edit.
		site.Revision = kube.Sum(properties.Mappable())
		n.inputs, n.revision = properties, site.Revision
		maps.DeleteFunc(n.objects, func(key string, _ tree) bool {
			return slices.Contains([]string{"Step " + Retire, "Step " + Access, "Step analytics-databases"}, key)
		})
	}
	r := site.Construct(n.t, kind, properties)
	require.NoError(n.t, r.Err)
	view := r.View(harness.Revealed)
	for key := range r.Children {
		object := view[key].(tree)
		n.objects[key] = object
		if kind, _, _ := strings.Cut(key, " "); kind == "Secret" || kind == "ConfigMap" {
			if name, isNamed := object["metadata"].(tree)["name"].(string); isNamed {
				n.objects[kind+" "+name] = object
			} else {
				n.objects[key+"-0123abcd"] = object
			}
		}
	}
	return r
}

func (n *Network) properties(layers []string) resource.PropertyMap {
	inputs := tree{}
	for _, layer := range layers {
		var keys tree
		require.NoError(n.t, yaml.Unmarshal([]byte(layer), &keys), layer)
		maps.Copy(inputs, keys)
	}
	return resource.NewPropertyMapFromMapRepl(inputs, nil, asSecret)
}

// asSecret reads {secret: value} as a secret input.
func asSecret(value any) (resource.PropertyValue, bool) {
	if block, ok := value.(tree); ok && len(block) == 1 && block["secret"] != nil {
		return resource.MakeSecret(resource.NewPropertyValue(block["secret"])), true
	}
	return resource.PropertyValue{}, false
}

// Secret writes a Secret that the inputs refer to. Containers that have mounted it get the new values.
func (n *Network) Secret(name string, values map[string]string) {
	data := tree{}
	for key, value := range values {
		data[key] = base64.StdEncoding.EncodeToString([]byte(value))
	}
	n.objects["Secret "+name] = tree{"data": data}
	for _, folder := range n.secretFolders[name] {
		n.write(folder, values)
	}
}

// Object returns a child as it was rendered, by "<Kind> <name in Pulumi>".
func (n *Network) Object(key string) map[string]any {
	require.Contains(n.t, n.objects, key)
	return n.objects[key]
}

// ConfigMap writes a ConfigMap.
func (n *Network) ConfigMap(name string, data map[string]string) {
	n.objects["ConfigMap "+name] = tree{"data": data}
}

// AddJob adds one that a Step would create by itself.
func (n *Network) AddJob(name string, job *batchv1.Job) { n.objects["Job "+name] = spec.As[tree](job) }

// Forget removes an object, such as one that Pulumi would not have made yet.
func (n *Network) Forget(key string) { delete(n.objects, key) }

// data returns what a Secret or ConfigMap holds. It must exist unless it is optional.
func (n *Network) data(kind, name string, isOptional *bool) map[string]string {
	if isOptional == nil || !*isOptional {
		require.Contains(n.t, n.objects, kind+" "+name)
	}
	data := spec.As[map[string]string](n.objects[kind+" "+name]["data"])
	for key, value := range data {
		if kind == "Secret" {
			decoded, err := base64.StdEncoding.DecodeString(value)
			require.NoError(n.t, err)
			data[key] = string(decoded)
		}
	}
	return data
}
