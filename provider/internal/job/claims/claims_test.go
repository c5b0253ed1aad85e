package claims_test

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

const (
	job    = "analytics-claims"
	prefix = "data-chi-analytics-cluster-"
)

func claim(name string, class *string, volume string) *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Name: name, ResourceVersion: "7"},
		Spec:       corev1.PersistentVolumeClaimSpec{StorageClassName: class, VolumeName: volume},
	}
}

// serve has the API list these claims, and store each that is sent to it.
func serve(n *loopback.Network, template string, claims ...*corev1.PersistentVolumeClaim) {
	n.API.Answer("persistentvolumeclaims", func(*http.Request) any { return map[string]any{"items": claims} })
	n.API.Answer("clickhouseinstallations", func(*http.Request) any {
		return `{"items": [{"spec": {"templates": {"volumeClaimTemplates": [{"spec": ` + template + `}]}}}]}`
	})
	for _, stored := range claims {
		n.API.Answer(stored.Name, func(request *http.Request) any {
			if request.Method == http.MethodPut && json.NewDecoder(request.Body).Decode(stored) != nil {
				return http.StatusBadRequest
			}
			return stored
		})
	}
}

func TestJob_OnlyAClaimThatNeverBoundGetsTheClass(t *testing.T) {
	loopback.Slow(t)
	loopback.Engines(t, func(t *testing.T, n *loopback.Network) {
		n.Cluster(`{storage: {size: 1Gi, storageClassName: gp3}, allowChanges: ["storage.storageClassName:none->gp3"]}`)
		withNoToken := loopback.With("PERMITTED", "false")
		all := func() []*corev1.PersistentVolumeClaim {
			return []*corev1.PersistentVolumeClaim{
				claim(prefix+"0-0-0", nil, ""), claim(prefix+"1-0-0", nil, "by-hand"), claim(prefix+"2-0-0", new(""), ""),
				claim(prefix+"3-0-0", new("gp2"), ""), claim(prefix+"two-0-0-0", nil, ""), claim("theirs", nil, ""),
			}
		}
		claims, want := all(), all()
		serve(n, "{}", claims...)
		n.Fails(job, `1-0-0 is bound with no class.*allowChanges: \["storage.storageClassName:none->gp3"\]`, withNoToken)
		assert.Equal(t, want, claims)

		n.Passes(job)
		want[0].Spec.StorageClassName = new("gp3")
		assert.Equal(t, want, claims)

		t.Log("the token may go once the installation has the class")
		serve(n, `{"storageClassName": "gp3"}`, claims...)
		n.BreakEachCheck(job, nil, withNoToken)

		t.Log("the claim binds between the list and the read")
		serve(n, "{}", claim(prefix+"0-0-0", nil, ""))
		n.API.Answer(prefix+"0-0-0", func(request *http.Request) any {
			assert.Equal(t, http.MethodGet, request.Method)
			return claim(prefix+"0-0-0", nil, "late")
		})
		n.Fails(job, "Kubernetes did not give the class gp3 to the claim")
	})
}

func TestJob_OutlastsTheOperatorsWorkOnKeeper(t *testing.T) {
	loopback.Slow(t)
	loopback.Engines(t, func(t *testing.T, n *loopback.Network) {
		n.Cluster(`{keeper: {enabled: true, version: "` + loopback.Default + `", storage: {storageClassName: gp3}}, allowChanges: ["keeper.storage.storageClassName:none->gp3"]}`)
		late := claim("data-chk-analytics-keeper-0-2-0", nil, "")
		serve(n, "{}", late)
		// The operator makes the claim, and ends its task, only after the Job has looked twice.
		looks := 0
		n.API.Answer("persistentvolumeclaims", func(*http.Request) any {
			if looks < 3 {
				return `{"items": []}`
			}
			return map[string]any{"items": []any{late}}
		})
		n.API.Answer("clickhousekeeperinstallations", func(*http.Request) any {
			if looks++; looks < 3 {
				return `{"items": [{"status": {"taskID": "old", "taskIDsCompleted": ["older"]}}]}`
			}
			return `{"items": [{"status": {"taskID": "old", "taskIDsCompleted": ["old", "older"]}}]}`
		})
		n.Passes("analytics-keeper-claims")
		assert.Equal(t, new("gp3"), late.Spec.StorageClassName)
		assert.Equal(t, 3, looks)
	})
}
