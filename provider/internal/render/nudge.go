package render

import "github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"

// installationPatch names a ClickHouseInstallation. A label or annotation would be copied to its pods, and restart them.
func installationPatch(home *spec.Home) Object {
	o := object(home, chiVersion, chiKind, home.Name)
	o.Labels = From[map[string]string]{}
	return o
}

// Nudge follows a revision that was applied again, to undo a hand edit. If the operator was still applying that edit,
// it would see the spec that it last completed, and stop halfway. So a field changes that means nothing outside a template.
func Nudge(c *spec.Cluster) Object {
	o := installationPatch(&c.Home)
	o.Content = from(tree{"spec": tree{"templating": tree{"chiSelector": tree{spec.LabelPrefix + "repair": Applied}}}})
	return o
}
