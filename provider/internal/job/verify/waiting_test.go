package verify_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

// received answers requests for last with text, and passes on each object that is sent there.
func received[T any](n *loopback.Network, last, text string) <-chan T {
	objects := make(chan T, 100)
	n.API.Answer(last, func(request *http.Request) any {
		var object T
		if request.Method == http.MethodPut && json.NewDecoder(request.Body).Decode(&object) == nil {
			objects <- object
		}
		return text
	})
	return objects
}

func next[T any](t *testing.T, objects <-chan T, running *loopback.Container) (object T) {
	select {
	case object = <-objects:
	case <-time.After(2 * time.Minute):
		require.Fail(t, "the Job has sent nothing", running.Log())
	}
	return object
}

func TestAWaitSaysWhatItIsFor(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Cluster()
		n.API.Answer("analytics", func(*http.Request) any { return n.API.Installation("InProgress") })
		const placed = `"spec": {"nodeName": "a"}, `
		for pod, want := range map[string]string{
			`"status": {"conditions": [{"type": "PodScheduled", "message": "0/3 nodes: Insufficient cpu."}]}`:   "server-0 waits for a node: 0/3 nodes: Insufficient cpu.",
			`"status": {"conditions": [{"type": "PodScheduled", "message": "unbound PersistentVolumeClaims"}]}`: "server-0 waits for a volume: unbound PersistentVolumeClaims",
			`"status": {}`: "server-0 waits for its volume to be made",
			placed + `"status": {"initContainerStatuses": [{"state": {"waiting": {"reason": "ErrImagePull", "message": "no \"a\\b\""}}}]}`: `server-0 waits for an image: no "a\b"`,
			placed + `"status": {"containerStatuses": [{"state": {"running": {}}}]}`:                                                       "server-0 is starting, or catching up",
			placed + `"status": {"containerStatuses": [{"ready": true}]}`:                                                                  "The operator is at work. 0 of 1 hosts run the pod of this update.",
		} {
			n.API.Answer("pods", func(*http.Request) any { return `{"items": [{"metadata": {"name": "server-0"}, ` + pod + `}]}` })
			events := received[corev1.Event](n, job+".progress", "{}")
			running := n.Start(job, loopback.With("JOB_NAME", job), loopback.With("JOB_UID", "uid"), loopback.With("HOSTNAME", job))
			event := next(t, events, running)
			assert.Equal(t, []string{want, "Warning", "uid"}, []string{event.Message, event.Type, string(event.InvolvedObject.UID)})
			assert.False(t, running.HasEnded())
			running.Kill()
		}
	})
}

func TestKubeletIsAskedForTheFilesThatAHostLacks(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up()
		pods := received[corev1.Pod](n, "chi-analytics-cluster-0-0-0", `{"metadata": {"resourceVersion": "7", "annotations": {"a": "b"}}, "spec": {"priority": 2000000000}}`)
		n.Passes(job)
		assert.Empty(t, pods)

		n.Cluster(`{users: [{name: app}]}`)
		running := n.Start(job)
		pod := next(t, pods, running)
		assert.Equal(t, []any{"7", "b", int32(2000000000)}, []any{pod.ResourceVersion, pod.Annotations["a"], *pod.Spec.Priority})
		assert.True(t, strings.HasPrefix(pod.Annotations["kubernetes-clickhouse/synced-at"], "2"))
		n.Deliver()
		assert.True(t, running.Wait().Passed, running.Log())
	})
}

func TestAClaimThatWillNotBindEndsTheWait(t *testing.T) {
	loopback.Slow(t)
	loopback.Engines(t, func(_ *testing.T, n *loopback.Network) {
		n.Cluster()
		n.API.Answer("analytics", func(*http.Request) any { return n.API.Installation("InProgress") })
		n.API.Answer("pods", func(*http.Request) any {
			return `{"items": [{"status": {"conditions": [{"type": "PodScheduled", "message": "unbound PersistentVolumeClaims"}]}}]}`
		})
		const goesOn = "Not ready after"
		for _, c := range []struct {
			class, spec string
			age         time.Duration
			want        string
		}{
			{"", `{}`, time.Minute, "storage.storageClassName: is not set"},
			{"", `{}`, -time.Minute, goesOn},
			{"", `{"volumeName": "by-hand"}`, time.Minute, goesOn},
			{"", `{"storageClassName": "gp2"}`, time.Minute, goesOn},
			{"''", `{"storageClassName": ""}`, time.Minute, goesOn},
			{"gp3", `{"storageClassName": "gp2"}`, time.Minute, `made with \(gp2\). Run: kubectl delete pvc data-chi-analytics-cluster-0-0-0`},
		} {
			made := time.Now().Add(-c.age).UTC().Format(time.RFC3339)
			n.API.Answer("persistentvolumeclaims", func(*http.Request) any {
				return `{"items": [{"metadata": {"name": "data-chi-analytics-cluster-0-0-0", "creationTimestamp": "` + made + `"}, "spec": ` + c.spec + `}]}`
			})
			n.Fails(job, c.want, loopback.With("CLASS", c.class), loopback.With("TIMEOUT", "15"))
		}
	})
}

func TestAClaimThatAnEarlierUpdateMakesLateGetsTheClass(t *testing.T) {
	loopback.Slow(t)
	loopback.Engines(t, func(t *testing.T, n *loopback.Network) {
		const name = "data-chi-analytics-cluster-0-0-0"
		const claim = `{"metadata": {"name": "` + name + `", "resourceVersion": "7", "creationTimestamp": "2020-01-01T00:00:00Z"}, "spec": {}}`
		n.Cluster(`{storage: {size: 1Gi, storageClassName: gp3}}`)
		n.API.Answer("analytics", func(*http.Request) any { return n.API.Installation("InProgress") })
		n.API.Answer("pods", func(*http.Request) any {
			return `{"items": [{"status": {"conditions": [{"type": "PodScheduled", "message": "unbound PersistentVolumeClaims"}]}}]}`
		})
		n.API.Answer("persistentvolumeclaims", func(*http.Request) any { return `{"items": [` + claim + `]}` })
		sent := received[corev1.PersistentVolumeClaim](n, name, claim)

		// This API never takes the update, so in the end the Job must give up.
		n.Fails(job, `made with \(none\)`, loopback.With("TIMEOUT", "120"))
		require.NotEmpty(t, sent)
		given := <-sent
		assert.Equal(t, []string{"7", "gp3"}, []string{given.ResourceVersion, *given.Spec.StorageClassName})
	})
}
