package catalog_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/fakekube"
)

func TestAHandEditIsUndoneOnlyOnceTheOperatorHasCompletedTheMarkedSpec(t *testing.T) {
	api := fakekube.Start()
	defer api.Close()
	installation := catalog.Installation{ObjectMeta: metav1.ObjectMeta{Name: "analytics"}}
	awaits := func(completed string) bool {
		api.Put(live.ConfigMaps, "obs", corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "chi-storage-analytics"}, Data: map[string]string{
			"status-normalized": `{"repair": "second-mark"}`, "status-normalizedCompleted": completed,
		}})
		answer, err := installation.AwaitsUndoing(t.Context(), api.Kube("obs"))
		require.NoError(t, err)
		return answer
	}
	assert.False(t, awaits(`{}`), "no hand edit has been undone")
	installation.Spec.Templating.ChiSelector = map[string]string{server.RepairKey: "second-mark"}
	assert.True(t, awaits(`{"repair": "first-mark"}`))
	assert.False(t, awaits(`{"repair": "second-mark"}`))
}
