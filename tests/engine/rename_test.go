package engine

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/auto"
	"github.com/pulumi/pulumi/sdk/v3/go/auto/optup"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/require"
)

// This YAML host takes only URNs as aliases, and the library beneath the plugin drops any other kind. So the program is in Go.
func TestRenamingWithAnAliasReplacesNothing(t *testing.T) {
	p := rendered(t, clusterKind, `{}`)
	p.Properties = headline(t, "../../examples/eks").Resources["analytics"].Properties
	p.Set(`{name: analytics, operator: null}`)
	up := func(name string, option pulumi.ResourceOption, flags ...optup.Option) {
		s, err := auto.SelectStackInlineSource(t.Context(), "test", "unused", func(ctx *pulumi.Context) error {
			return ctx.RegisterRemoteComponentResource(p.Type, name, pulumi.ToMap(p.Properties), &pulumi.ResourceState{}, option)
		}, auto.WorkDir(p.Dir))
		require.NoError(t, err)
		_, err = s.Up(t.Context(), flags...)
		require.NoError(t, err)
	}
	formerly := func(name string) pulumi.ResourceOption {
		return pulumi.Aliases([]pulumi.Alias{{Name: pulumi.String(name)}})
	}
	up("analytics", pulumi.Composite())
	up("warehouse", formerly("analytics"), optup.ExpectNoChanges())
	// No Kubernetes object can have this name, so not every child's starts with it.
	up("Main Warehouse", formerly("warehouse"), optup.ExpectNoChanges())
}
