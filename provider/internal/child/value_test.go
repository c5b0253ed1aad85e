package child_test

import (
	"sync"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// kubernetes stands in for Pulumi, and keeps the name of each object that reaches it.
type kubernetes struct {
	pulumi.MockResourceMonitor
	names sync.Map
}

func (k *kubernetes) NewResource(args pulumi.MockResourceArgs) (string, resource.PropertyMap, error) {
	k.names.Store(args.Name, true)
	return "id", args.Inputs, nil
}

// register registers a ConfigMap with that data, after the task's id has been provided. It reports whether that reached Kubernetes.
func register(data any, taskID string) (isRegistered bool, _ error) {
	cluster := &kubernetes{}
	err := pulumi.RunErr(func(ctx *pulumi.Context) error {
		children := child.NewSet(ctx, nil, "analytics", &rule.Marks{})
		children.Provide(kube.TaskID, pulumi.String(taskID).ToStringOutput())
		children.Object("mine", kube.Object{APIVersion: "v1", Kind: "ConfigMap", Content: rule.Derive(kube.Tree{"data": data})})
		children.Provide(kube.RoleARN, pulumi.String("too late").ToStringOutput())
		return children.Err()
	}, pulumi.WithMocks("project", "stack", cluster))
	_, isRegistered = cluster.names.Load("analytics-mine")
	return isRegistered, err
}

func TestAPlaceholderThatWouldReachKubernetesIsAnError(t *testing.T) {
	isRegistered, err := register(kube.Tree{"a": kube.List{kube.TaskID, kube.Encoded(kube.TaskID)}}, "task")
	require.NoError(t, err)
	require.True(t, isRegistered)

	for name, c := range map[string]struct {
		data         any
		taskID, left string
	}{
		"provided late":       {data: kube.Tree{"a": kube.List{kube.RoleARN}}, left: "roleARN"},
		"inside longer text":  {data: kube.Tree{"a": "canary " + kube.TaskID}, left: "taskID"},
		"as a key":            {data: kube.Tree{kube.TaskID: "a"}, left: "taskID"},
		"inside base64":       {data: kube.SecretData(map[string]string{"a": "canary " + kube.TaskID}), left: "taskID"},
		"inside XML":          {data: server.SettingsFile(map[string]string{"a": kube.TaskID}), left: "taskID"},
		"inside another text": {data: kube.TaskID, taskID: "canary " + kube.ClusterID, left: "clusterID"},
	} {
		isRegistered, err := register(c.data, c.taskID)
		require.ErrorContains(t, err, "ConfigMap analytics-mine still holds the placeholder "+c.left, name)
		assert.NotContains(t, err.Error(), "canary", name)
		assert.False(t, isRegistered, name)
	}
}
