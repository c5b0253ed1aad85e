package harness

import (
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"
)

// The keys of some children, and the path of the first pod template in an installation.
const (
	CHI       = "ClickHouseInstallation analytics-installation"
	CHK       = "ClickHouseKeeperInstallation analytics-keeper"
	UserPatch = "ClickHouseInstallationPatch analytics-user"
	PodSpec   = "spec.templates.podTemplates[0].spec"
)

// View is every child's inputs, and the outputs, with each secret and unknown as the functions give it.
func (r *Result) View(secret func(plain any) any) Tree {
	view := Tree{"outputs": plain(resource.NewProperty(r.Outputs), secret)}
	for key, child := range r.Children {
		view[key] = plain(resource.NewProperty(child.Inputs), secret)
	}
	return view
}

// Revealed shows a secret in a view.
func Revealed(plain any) any { return plain }

// Redacted hides a secret in a view, as plain state does.
func Redacted(any) any { return "[secret]" }

// Unknown stands in a view for a value that a preview does not have.
const Unknown = "[unknown]"

func plain(value resource.PropertyValue, secret func(any) any) any {
	var replace func(resource.PropertyValue) (any, bool)
	replace = func(v resource.PropertyValue) (any, bool) {
		switch {
		case v.IsComputed(), v.IsOutput() && !v.OutputValue().Known:
			return Unknown, true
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

// At returns the revealed value at a path in a child's inputs, or in "outputs". It is nil if there is none.
func (r *Result) At(t require.TestingT, key, path string) any {
	whole := r.Outputs
	if key != "outputs" {
		require.Contains(t, slices.Collect(maps.Keys(r.Children)), key)
		whole = r.Children[key].Inputs
	}
	parsed, err := resource.ParsePropertyPath(path)
	require.NoError(t, err)
	value, _ := parsed.Get(resource.NewPropertyValue(plain(resource.NewProperty(whole), Revealed)))
	return value.Mappable()
}
