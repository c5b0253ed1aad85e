package resource

import (
	"errors"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/compare"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

func clusterWarnings(c *spec.Cluster, children *child.Set, compared *child.Object) pulumi.Input {
	if !compare.IsNeeded(c) {
		return pulumi.ToStringArray([]string{})
	}
	_, filters := c.FilteredUsers()
	return readWarnings(children, compare.Warnings(c), compared, append(filters, "databases")...)
}

// readWarnings shows what a Job has found amiss, and returns it. The Job writes it to a ConfigMap, as Pulumi has no way to read what a Job prints.
// quoted are the inputs that a warning may repeat.
func readWarnings(children *child.Set, configMap kube.Object, job *child.Object, quoted ...rule.Path) pulumi.Output {
	isSecret := children.Marks.Secret.Touches(quoted...)
	found := pulumi.Unsecret(children.Read("found-warnings", configMap, job).Data).ApplyT(func(value any) ([]string, error) {
		data, _ := value.(map[string]any)
		warnings := compare.Found(data)
		shown := warnings
		if isSecret && len(warnings) > 0 {
			shown = []string{"A Job has left warnings in its log. They are not shown here, as databases or rowFilters holds a secret."}
		}
		var err error
		for _, warning := range shown {
			err = errors.Join(err, children.Warn(warning))
		}
		return warnings, err
	})
	return pulumi.All(found, children.Text("", quoted...)).ApplyT(func(values []any) []string { return values[0].([]string) })
}
