package verify_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

// crashLoop has the stub show a server that has restarted once more at each look. log is that of the container that ended last.
// It returns the number of looks.
func crashLoop(n *loopback.Network, log string) *atomic.Int32 {
	var looks atomic.Int32
	n.API.Answer("analytics", func(*http.Request) any { return n.API.Installation("InProgress") })
	n.API.Answer("pods", func(*http.Request) any {
		return n.API.Pods(corev1.ContainerStatus{
			RestartCount: 5 + 2*looks.Add(1), State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}},
			LastTerminationState: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 70}},
		})
	})
	n.API.Answer("log", func(request *http.Request) any {
		if request.URL.Query().Get("previous") != "true" {
			return "" // the newest container has printed nothing yet
		}
		return log
	})
	return &looks
}

func TestOnlyACrashWithTheNewFilesFailsTheUpdate(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Cluster(`{serverSettings: {logger/log: /var/lib/clickhouse/pulumi-storage.txt/server.log}}`)
		crashed := n.TryRestart()
		require.Error(t, crashed)
		crashLoop(n, crashed.Error())
		n.Fails(job, "0-0-0 cannot start: .*pulumi-storage.txt")

		t.Log("the input is corrected, and the pod goes on crashing until kubelet has delivered the files")
		n.Up()
		looks := crashLoop(n, strings.ReplaceAll(crashed.Error(), " of task", " of an-earlier-task"))
		waiting := n.Start(job)
		waiting.AwaitLog("is InProgress", 4)
		assert.Greater(t, looks.Load(), int32(1))
		n.API.Answer("pods", nil)
		n.API.Answer("analytics", nil)
		result := waiting.Wait()
		assert.True(t, result.Passed, result.Log)
	})
}
