// Command pulumi-resource-kubernetes-clickhouse is the plugin. Pulumi builds it from the folder of PulumiPlugin.yaml.
package main

import (
	"log"

	hosting "github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider"
)

func main() {
	if err := hosting.Main(provider.Name, provider.Server); err != nil {
		log.Fatal(err)
	}
}
