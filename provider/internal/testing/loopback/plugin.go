package loopback

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"os/exec"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/fakekube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

// kubernetes returns the API as the plugin sees it: with the answers that Jobs get, the rendered Secrets, and a port-forward to each container.
func (n *Network) kubernetes() *fakekube.API {
	if n.plugin != nil {
		return n.plugin
	}
	n.plugin = fakekube.Start()
	n.t.Cleanup(n.plugin.Close)
	n.plugin.Answer = func(request *http.Request) any {
		folder, name := path.Split(request.URL.Path)
		if strings.HasSuffix(name, "-keeper-login") {
			return n.keepLogin(request)
		}
		if path.Base(folder) == live.Secrets.Resource && n.objects["Secret "+name] != nil {
			return n.objects["Secret "+name]
		}
		if answer := n.API.answer(request); answer != http.StatusNotFound {
			return answer
		}
		return nil
	}
	n.plugin.Exec = func(pod string, command []string) *exec.Cmd { return n.inside(strings.TrimSuffix(pod, "-0"), command) }
	n.plugin.Dial = func(pod, port string) (net.Conn, error) {
		address := keeperAddress
		for _, h := range n.installation().hostsWith(3, 3) {
			if h.name+"-0" == pod {
				address = h.address
			}
		}
		return n.dial(n.t.Context(), "tcp", address+":"+port)
	}
	return n.plugin
}

// keepLogin serves the Secret that the plugin writes itself, and hands each change to the containers that mount it, as kubelet does.
func (n *Network) keepLogin(request *http.Request) any {
	name := path.Base(request.URL.Path)
	if request.Method == http.MethodPatch {
		var patch corev1.Secret
		if json.NewDecoder(request.Body).Decode(&patch) != nil {
			return http.StatusBadRequest
		}
		values := map[string]string{}
		for key, value := range patch.Data {
			if value != nil {
				values[key] = string(value)
			}
		}
		n.Secret(name, values)
	}
	if n.objects["Secret "+name] == nil {
		return http.StatusNotFound
	}
	return n.objects["Secret "+name]
}

// Stranger opens a session with Keeper that has no login.
func (n *Network) Stranger() *live.Tree {
	tree, err := n.Kube().OpenTree(n.t.Context(), []live.Port{{Pod: "keeper", Number: spec.KeeperPort}}, "")
	require.NoError(n.t, err)
	return tree
}

// Kube is the plugin's connection to this network.
func (n *Network) Kube() *live.Kube { return n.kubernetes().Kube("obs") }

// Changes lists the plugin's requests that could have changed something in Kubernetes.
func (n *Network) Changes() []string { return n.kubernetes().Changes() }

// Task returns the task of a Step, as it was rendered last. A Step is named as in Pulumi, such as analytics-verify.
func (n *Network) Task(name string) step.Task {
	inputs := n.Object("Step " + name)
	task, err := step.Decode(inputs[step.TaskInput].(string), inputs[step.ArgumentsInput])
	require.NoError(n.t, err)
	return task
}

// transcript is what a Step has shown.
type transcript struct {
	mutex sync.Mutex
	lines []string
}

func (t *transcript) Status(line string) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.lines = append(t.lines, line)
}

func (t *transcript) Warn(line string) { t.Status("warning: " + line) }

// runStep runs a Step as an update would. It knows one option, AtOnce.
func (n *Network) runStep(name string, options []Option) Result {
	given := &launch{env: map[string]string{}}
	for _, option := range options {
		option(given)
	}
	ctx, cancel := context.WithTimeout(n.t.Context(), patience+10*time.Second)
	defer cancel()
	var shown transcript
	run := &step.Run{Kube: n.Kube(), Log: &shown, IsHasty: given.env["TIMEOUT"] == "0"}
	err := step.Apply(ctx, n.Task(name), run)
	result := Result{Passed: err == nil}
	if err != nil {
		result.Message = err.Error()
	}
	result.Log = strings.Join(slices.Concat(shown.lines, run.Notes, []string{result.Message}), "\n")
	return result
}

// Look previews the cluster's inputs, as they were rendered last, against the running servers. It takes each Step for one that has run.
func (n *Network) Look() *harness.Result {
	return harness.Site{Revision: n.revision, API: n.kubernetes(), IsPreview: true, IsUnchanged: true}.Construct(n.t, harness.Cluster, n.inputs)
}

// IsHealthy requires that the look with which an update ends finds no fault. It returns the warnings of that look, after those that Jobs have left.
func (n *Network) IsHealthy() (warnings []string) {
	n.t.Helper()
	var r *harness.Result
	n.await(func() bool {
		r = n.Look()
		require.NoError(n.t, r.Err)
		return r.At(n.t, "outputs", "status") != harness.Unknown
	}, func() string { return r.Warnings })
	warnings = n.API.takeWarnings()
	for _, warning := range r.At(n.t, "outputs", "status.warnings").([]any) {
		warnings = append(warnings, warning.(string))
	}
	return warnings
}
