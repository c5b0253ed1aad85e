package loopback

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"net"
	"net/http"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/fakekube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

// kubernetes returns the API as the plugin sees it: with the answers of API, the rendered Secrets, and a port-forward to each container.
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
		if path.Base(folder) == live.Pods.Resource && request.Method == http.MethodDelete {
			// A StatefulSet makes the pod again.
			n.restarting.Lock()
			defer n.restarting.Unlock()
			n.Stop(strings.TrimSuffix(name, "-0"))
			assert.NoError(n.t, n.startHosts(slices.DeleteFunc(n.installation().hosts(), func(h host) bool { return h.name+"-0" != name })))
			return tree{}
		}
		if answer := n.answerForJobs(request); answer != nil {
			return answer
		}
		return n.API.answer(request)
	}
	n.plugin.Exec = func(pod string, command []string) (process *exec.Cmd) {
		if job, isJob := n.created.Load(pod); isJob {
			return job.(*Container).inside(command)
		}
		n.API.change(func() { process = n.API.pods[strings.TrimSuffix(pod, "-0")].inside(command) })
		return process
	}
	hosts := n.installation().hostsWith(3, 3)
	n.plugin.Dial = func(pod, port string) (net.Conn, error) {
		at := slices.IndexFunc(hosts, func(h host) bool { return h.name+"-0" == pod })
		var conn net.Conn
		var err error
		switch job, isJob := n.created.Load(pod); {
		case isJob:
			conn, err = job.(*Container).dialInside(port)
		case at < 0:
			return n.dial(n.t.Context(), "tcp", keeperAddress+":"+port)
		default:
			conn, err = n.dial(n.t.Context(), "tcp", hosts[at].address+":"+port)
		}
		if meddle := n.meddle.Load(); err == nil && meddle != nil {
			conn = tap(conn, *meddle)
		}
		return conn, err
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

func (t *transcript) Inform(line string) { t.Status(line) }

func (t *transcript) Warn(line string) { t.Status("warning: " + line) }

// runStep runs a Step as an update would. It knows the options AtOnce and Within, and those that meddle.
func (n *Network) runStep(name string, options []Option) Result {
	given := &launch{env: map[string]string{}}
	for _, option := range options {
		option(given)
	}
	limit := patience + 10*time.Second
	if seconds, _ := strconv.Atoi(given.env["TIMEOUT"]); seconds > 0 {
		limit = time.Duration(seconds) * time.Second
	}
	ctx, cancel := context.WithTimeout(n.t.Context(), limit)
	defer cancel()
	var unsent atomic.Pointer[string]
	if given.meddlers != nil {
		n.meddle.Store(new(meddler(func(statement string) bool {
			if unsent.Load() != nil || slices.ContainsFunc(given.meddlers, func(meddle meddler) bool { return !meddle(statement) }) {
				unsent.CompareAndSwap(nil, &statement)
				cancel()
			}
			return ctx.Err() == nil
		})))
		defer n.meddle.Store(nil)
	}
	var shown transcript
	run := &step.Run{Kube: n.Kube(), Log: &shown, IsHasty: given.env["TIMEOUT"] == "0"}
	err := step.Apply(ctx, n.Task(name), run)
	// A Step that was killed may have just deleted a pod.
	n.restarting.Lock()
	defer n.restarting.Unlock()
	result := Result{Passed: err == nil}
	if statement := unsent.Load(); statement != nil {
		result = Result{Message: Killed + *statement}
	} else if err != nil {
		result.Message = err.Error()
	}
	result.Notes = run.Notes
	result.Log = strings.Join(slices.Concat(shown.lines, run.Notes, []string{result.Message}), "\n")
	return result
}

// Look previews the cluster's inputs, as they were rendered last, against the running servers. It takes each Step for one that has run.
func (n *Network) Look() *harness.Result {
	return harness.Site{Revision: n.revision, API: n.kubernetes(), IsPreview: true, IsUnchanged: true}.Construct(n.t, harness.Cluster, n.inputs)
}

// IsHealthy requires that the look with which an update ends finds no fault. It returns the warnings of that look, after those that Steps have left.
func (n *Network) IsHealthy() (warnings []string) {
	n.t.Helper()
	var r *harness.Result
	n.await(func() bool {
		r = n.Look()
		require.NoError(n.t, r.Err)
		return r.At(n.t, "outputs", "status") != harness.Unknown
	}, func() string { return r.Warnings })
	run := &step.Run{Kube: n.Kube(), Log: &transcript{}}
	require.NoError(n.t, step.Health{Lease: "analytics-clickhouse", Update: rand.Text()}.Apply(n.t.Context(), run))
	warnings = run.Notes
	for _, warning := range r.At(n.t, "outputs", "status.warnings").([]any) {
		warnings = append(warnings, warning.(string))
	}
	return warnings
}
