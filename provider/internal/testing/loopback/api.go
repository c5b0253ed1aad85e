package loopback

import (
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// API is a stub of the Kubernetes API. By default it says that the operator is done, and lists the containers as pods and the volumes as claims.
type API struct {
	n *Network

	mutex   sync.Mutex
	answers map[string]func(*http.Request) any
	// pods has each host that has one.
	pods         map[string]*pod
	installation tree
	runsProbes   bool
}

type pod struct {
	*Container
	spec        corev1.PodSpec
	annotations map[string]string
}

func (p *pod) probe() *exec.Cmd { return p.inside(p.spec.Containers[0].ReadinessProbe.Exec.Command) }

func (a *API) change(change func()) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	change()
}

// Answer replaces the answer to each request whose path ends in last, such as pods, log or analytics.
// Text is sent as it is, a number is a status with no body, and anything else is JSON. A nil function brings the default back.
func (a *API) Answer(last string, answer func(*http.Request) any) {
	a.change(func() { a.answers[last] = answer })
}

// RunProbes makes a pod's readiness that of its real probe. Otherwise it follows the state of its volume, which is quicker.
func (a *API) RunProbes() { a.change(func() { a.runsProbes = true }) }

// Installation is the ClickHouseInstallation, with a status for the current revision.
func (a *API) Installation(status string, errors ...string) any {
	var pods []string
	rendered := spec.As[installation](a.installation["spec"])
	for _, h := range rendered.hosts() {
		pods = append(pods, h.name+"-0")
	}
	found := maps.Clone(a.installation)
	found["metadata"] = maps.Clone(found["metadata"].(tree))
	found["metadata"].(tree)["uid"], found["status"] = "uid", tree{"taskID": rendered.TaskID, "status": status, "errors": errors, "pods": pods}
	return found
}

// Ready is the status of a container that runs and passes its probe.
var Ready = corev1.ContainerStatus{Ready: true, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}}

// Pods lists the servers' pods, whose containers have that status.
func (a *API) Pods(status corev1.ContainerStatus) any {
	return a.listPods(func(string, *pod) corev1.ContainerStatus { return status })
}

func (a *API) listPods(statusOf func(string, *pod) corev1.ContainerStatus) any {
	items := []any{}
	for _, name := range slices.Sorted(maps.Keys(a.pods)) {
		status := statusOf(name, a.pods[name])
		template := a.pods[name].spec
		status.Name, template.NodeName = spec.ServerContainer, "node"
		items = append(items, tree{
			"metadata": tree{"name": name + "-0", "uid": a.pods[name].folder, "annotations": maps.Clone(a.pods[name].annotations)},
			"spec":     template, "status": tree{"containerStatuses": []any{status}},
		})
	}
	return tree{"items": items}
}

func (a *API) statusOf(host string, p *pod) (status corev1.ContainerStatus) {
	if p.HasEnded() {
		return status
	}
	state, err := os.ReadFile(filepath.Join(a.n.folder, "volume-"+host, "user_files/.pulumi/state.txt"))
	status.State.Running, status.Ready = &corev1.ContainerStateRunning{}, err != nil || string(state) == "whole"
	if a.runsProbes {
		status.Ready = p.probe().Run() == nil
	}
	return status
}

func (a *API) claims() any {
	items := []any{}
	for _, h := range spec.As[installation](a.installation["spec"]).hostsWith(3, 3) {
		if _, err := os.Stat(filepath.Join(a.n.folder, "volume-"+h.name)); err == nil {
			items = append(items, tree{
				"metadata": tree{"name": "data-" + h.name + "-0"}, "status": tree{"capacity": tree{"storage": "1Gi"}},
				"spec": tree{"storageClassName": "standard", "volumeName": h.name, "resources": tree{"requests": tree{"storage": "1Gi"}}},
			})
		}
	}
	return tree{"items": items}
}

// answer returns nil for what it does not know.
func (a *API) answer(request *http.Request) any {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	last, selector := path.Base(request.URL.Path), request.URL.Query().Get("labelSelector")
	switch patched := a.pods[strings.TrimSuffix(last, "-0")]; {
	case !slices.Contains([]string{"", "clickhouse.altinity.com/chi=analytics", "clickhouse-keeper.altinity.com/chk=analytics"}, selector):
		return http.StatusBadRequest
	case a.answers[last] != nil:
		return a.answers[last](request)
	case last == "analytics":
		return a.Installation("Completed")
	case last == "pods" && strings.Contains(selector, "/chk="):
		member := corev1.ContainerStatus{Name: spec.KeeperContainer, Ready: true, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}}
		return tree{"items": []any{tree{
			"metadata": tree{"name": "chk-analytics-keeper-0-0-0"}, "spec": tree{"nodeName": "node"}, "status": tree{"containerStatuses": []any{member}},
		}}}
	case last == "pods":
		return a.listPods(a.statusOf)
	case patched != nil && request.Method == http.MethodPatch:
		var patch corev1.Pod
		if json.NewDecoder(request.Body).Decode(&patch) != nil {
			return http.StatusBadRequest
		}
		maps.Copy(patched.annotations, patch.Annotations)
		return tree{}
	case last == "persistentvolumeclaims":
		return a.claims()
	case last == "events", last == "statefulsets":
		return tree{"items": []any{}}
	}
	return nil
}
