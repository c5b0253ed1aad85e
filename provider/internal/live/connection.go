// Package live does all of the plugin's I/O: it reaches the Kubernetes API, and through that the servers.
package live

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientapi "k8s.io/client-go/tools/clientcmd/api"
)

// Connection is the part of a Kubernetes provider's configuration that says which cluster it uses. It holds credentials.
type Connection struct {
	// Provider is Pulumi's reference to the provider. It changes when the provider is replaced.
	Provider   string `json:"provider,omitempty"`
	Kubeconfig string `json:"kubeconfig,omitempty"`
	Context    string `json:"context,omitempty"`
	Cluster    string `json:"cluster,omitempty"`
	Identifier string `json:"identifier,omitempty"`
	// Renders is set if the provider writes files, so that there is no cluster to reach.
	Renders            bool `json:"renders,omitempty"`
	DeletesUnreachable bool `json:"deletesUnreachable,omitempty"`
	SkipsUnreachable   bool `json:"skipsUnreachable,omitempty"`
}

// ConnectionOf reads a provider's configuration.
func ConnectionOf(provider string, config map[string]any) Connection {
	text := func(key string) string {
		switch value := config[key].(type) {
		case nil:
			return ""
		case string:
			return value
		default:
			encoded, _ := json.Marshal(value) // a kubeconfig may be an object, and a switch a boolean
			return string(encoded)
		}
	}
	return Connection{
		Provider: provider, Kubeconfig: text("kubeconfig"), Context: text("context"), Cluster: text("cluster"), Identifier: text("clusterIdentifier"),
		Renders:            text("renderYamlToDirectory") != "",
		DeletesUnreachable: text("deleteUnreachable") == "true",
		SkipsUnreachable:   cmp.Or(text("skipUpdateUnreachable"), os.Getenv("PULUMI_K8S_SKIP_UPDATE_UNREACHABLE")) == "true",
	}
}

// The parser's own error may quote the kubeconfig.
var errKubeconfig = errors.New("the Kubernetes provider's kubeconfig is neither a file that can be read nor the text of a kubeconfig")

// load finds the kubeconfig where the provider does: in its input, which is a path or the text itself, or else where kubectl would.
func (c Connection) load() (clientcmd.ClientConfig, error) {
	overrides := &clientcmd.ConfigOverrides{CurrentContext: c.Context, Context: clientapi.Context{Cluster: c.Cluster}}
	if c.Kubeconfig == "" {
		return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(clientcmd.NewDefaultClientConfigLoadingRules(), overrides), nil
	}
	text, path := []byte(c.Kubeconfig), c.Kubeconfig
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		path = filepath.Join(home, path[2:])
	}
	if file, err := os.ReadFile(path); err == nil {
		text = file
	}
	loaded, err := clientcmd.Load(text)
	if err != nil {
		return nil, errKubeconfig
	}
	return clientcmd.NewDefaultClientConfig(*loaded, overrides), nil
}

// Open prepares requests for one namespace. It sends nothing.
func (c Connection) Open(namespace string) (*Kube, error) {
	loaded, err := c.load()
	if err != nil {
		return nil, err
	}
	config, err := loaded.ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("the Kubernetes provider's kubeconfig cannot be used: %w", err)
	}
	return NewKube(config, namespace)
}

// IsInterchangeable says whether Pulumi can move objects from one provider to the other without replacing them.
// The provider decides that by its clusterIdentifier, or else by the kubeconfig's entry for the cluster. Credentials do not count.
func (c Connection) IsInterchangeable(other Connection) bool {
	if c.Identifier != "" && other.Identifier != "" {
		return c.Identifier == other.Identifier
	}
	return c.Renders == other.Renders && reflect.DeepEqual(c.activeCluster(), other.activeCluster())
}

func (c Connection) activeCluster() *clientapi.Cluster {
	loaded, err := c.load()
	if err != nil {
		return nil
	}
	raw, err := loaded.RawConfig()
	context := raw.Contexts[cmp.Or(c.Context, raw.CurrentContext)]
	if err != nil || context == nil {
		return nil
	}
	return raw.Clusters[cmp.Or(c.Cluster, context.Cluster)]
}

// withDefaults adds what every one of our clients needs.
func withDefaults(config *rest.Config) *rest.Config {
	config = rest.CopyConfig(config)
	// These are the provider's own limits.
	config.QPS, config.Burst = 50, 120
	config.UserAgent, config.WarningHandler = "pulumi-kubernetes-clickhouse", rest.NoWarnings{}
	return config
}

// ForgetsUnreachable says whether the provider drops a resource from the stack if its cluster is out of reach.
// The variable is read now, as it is set for the destroy and was not for the update.
func (c Connection) ForgetsUnreachable() bool {
	return c.DeletesUnreachable || os.Getenv("PULUMI_K8S_DELETE_UNREACHABLE") == "true"
}
