// Command pulumi-resource-kubernetes-clickhouse is the plugin. Pulumi builds it from the folder of PulumiPlugin.yaml.
package main

import (
	"log"
	"log/slog"

	hosting "github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"
	"k8s.io/klog/v2"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider"
)

func main() {
	// Pulumi shows all that a plugin prints. client-go would report each stream that ends, though the errors that matter are returned.
	klog.SetSlogLogger(slog.New(slog.DiscardHandler))
	if err := hosting.Main(provider.Name, provider.Server); err != nil {
		log.Fatal(err)
	}
}
