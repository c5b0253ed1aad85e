// Package provider builds the kubernetes-clickhouse provider.
package provider

import (
	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi-go-provider/infer"
	"github.com/pulumi/pulumi-go-provider/middleware/dispatch"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/resource"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/state"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
)

// Name is the package's name in Pulumi.
const Name = "kubernetes-clickhouse"

// Version is kept in the source, because Pulumi builds a plugin from source with no linker flags.
const Version = "0.3.0"

// languages fixes the names that programs import, also in the SDKs that only pulumi package add generates.
var languages = map[string]any{
	"go": map[string]any{
		"importBasePath":                 "github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/sdk/go/kubernetesclickhouse",
		"generateResourceContainerTypes": true,
		"respectSchemaVersion":           true,
	},
	"nodejs": map[string]any{"packageName": "pulumi-kubernetes-clickhouse", "respectSchemaVersion": true},
	"python": map[string]any{"packageName": "pulumi_kubernetes_clickhouse", "respectSchemaVersion": true, "pyproject": map[string]any{"enabled": true}},
	"csharp": map[string]any{"rootNamespace": "Pulumi", "namespaces": map[string]any{Name: "KubernetesClickHouse"}, "respectSchemaVersion": true},
	"java":   map[string]any{"basePackage": "com.pulumi", "packages": map[string]any{Name: "kubernetesclickhouse"}},
}

// New returns the provider.
func New() (p.Provider, error) {
	private := state.Resources()
	private[step.Token] = step.Resource{}
	return infer.NewProviderBuilder().
		WithDisplayName("ClickHouse on Kubernetes").
		WithDescription("Runs ClickHouse on Kubernetes through the Altinity operator.").
		WithKeywords("pulumi", "clickhouse", "kubernetes", "category/database", "kind/component").
		WithLicense("Apache-2.0").
		WithLanguageMap(languages).
		WithModuleMap(map[tokens.ModuleName]tokens.ModuleName{"resource": "index", "spec": "index", "contract": "index"}).
		WithComponents(resource.Operator(), resource.Cluster(), resource.Keeper(), resource.User(), resource.Schema(), resource.Restore()).
		// Served from below the schema, so that they stay out of it.
		WithWrapped(dispatch.Wrap(p.Provider{}, dispatch.Options{Customs: private})).
		Build()
}

// Limits says, by resource and input, how far an input that the guard watches can change.
func Limits() map[string]map[string]string { return guard.Limits() }
