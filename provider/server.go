package provider

import (
	"cmp"
	"context"
	"maps"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	hosting "github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// Server returns the provider as Pulumi calls it.
func Server(host *hosting.HostClient) (pulumirpc.ResourceProviderServer, error) {
	provider, err := New()
	if err != nil {
		return nil, err
	}
	server, err := p.RawServer(Name, Version, provider)(host)
	return &selfServing{ResourceProviderServer: aliasing{server}}, err
}

// selfServing has the private resources served by the provider that serves their component. Pulumi would otherwise look for
// a plugin by this package's name, and one that was added from a git URL is named after that URL.
type selfServing struct {
	pulumirpc.ResourceProviderServer
	// reference is empty before Pulumi 3.154, which does not tell a provider who it is.
	reference string
}

func (s *selfServing) Configure(ctx context.Context, req *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	if req.GetUrn() != "" && req.GetId() != "" {
		s.reference = req.GetUrn() + resource.URNNameDelimiter + req.GetId()
	}
	return s.ResourceProviderServer.Configure(ctx, req)
}

func (s *selfServing) Construct(ctx context.Context, req *pulumirpc.ConstructRequest) (*pulumirpc.ConstructResponse, error) {
	if s.reference != "" {
		providers := map[string]string{Name: s.reference}
		maps.Copy(providers, req.GetProviders())
		req.Providers = providers
	}
	return s.ResourceProviderServer.Construct(ctx, req)
}

// aliasing spells out every alias as a URN. The library drops any other kind, and a renamed cluster would be deleted.
type aliasing struct {
	pulumirpc.ResourceProviderServer
}

func (s aliasing) Construct(ctx context.Context, req *pulumirpc.ConstructRequest) (*pulumirpc.ConstructResponse, error) {
	for _, alias := range req.GetAliases() {
		former := alias.GetSpec()
		if former == nil {
			continue
		}
		var parentType tokens.Type
		if parent := resource.URN(cmp.Or(former.GetParentUrn(), req.GetParent())); parent.IsValid() && !former.GetNoParent() &&
			parent.QualifiedType() != resource.RootStackType {
			parentType = parent.QualifiedType()
		}
		alias.Alias = &pulumirpc.Alias_Urn{Urn: string(resource.NewURN(
			tokens.QName(cmp.Or(former.GetStack(), req.GetStack())), tokens.PackageName(cmp.Or(former.GetProject(), req.GetProject())),
			parentType, tokens.Type(cmp.Or(former.GetType(), req.GetType())), cmp.Or(former.GetName(), req.GetName()),
		))}
	}
	return s.ResourceProviderServer.Construct(ctx, req)
}
