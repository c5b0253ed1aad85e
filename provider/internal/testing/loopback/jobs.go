package loopback

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"path"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
)

// Rehearse is the Step that tries a new version on the live definitions.
const Rehearse = "analytics-rehearse"

// Propose renders other inputs, as an update does up to its preflight: the installation stays as it was, and the preflight's Job exists.
// From then on, a Job that a Step creates gets a container.
func (n *Network) Propose(inputs ...string) {
	n.t.Helper()
	running := n.API.installation
	n.Cluster(inputs...)
	n.API.change(func() { n.API.installation = running })
	job := spec.As[batchv1.Job](n.Object("Job analytics-preflight"))
	job.Name, job.UID = n.Task(Rehearse).(step.Rehearse).Job, "preflight"
	n.kubernetes().Put(live.Jobs, "obs", job)
	n.runsJobs.Store(true)
}

// Created returns the containers of the Jobs that Steps have created, also those that are gone.
func (n *Network) Created() (containers []*Container) {
	for _, container := range n.created.Range {
		containers = append(containers, container.(*Container))
	}
	return containers
}

// Stored returns the objects of a kind that the plugin finds in Kubernetes.
func (n *Network) Stored(kind live.Kind) []map[string]any { return n.kubernetes().Objects(kind, "obs") }

// answerForJobs does the work of Kubernetes' Job controller. It returns nil to leave a request to the store.
func (n *Network) answerForJobs(request *http.Request) any {
	if !n.runsJobs.Load() {
		return nil
	}
	folder, last := path.Split(request.URL.Path)
	name, isPodsOfJob := strings.CutPrefix(request.URL.Query().Get("labelSelector"), batchv1.ControllerUidLabel+"=uid-")
	switch {
	case last == live.Jobs.Resource && request.Method == http.MethodPost:
		var job batchv1.Job
		if json.NewDecoder(request.Body).Decode(&job) != nil {
			return http.StatusBadRequest
		}
		job.Name = fmt.Sprint(job.GenerateName, n.containers)
		job.UID = types.UID("uid-" + job.Name)
		pod := job.Spec.Template.Spec
		n.created.Store(job.Name, n.startJob(job.Name, pod, pod.Containers[0], nil))
		n.plugin.Put(live.Jobs, "obs", job)
		return job
	case last == live.Jobs.Resource:
		label, value, _ := strings.Cut(request.URL.Query().Get("labelSelector"), "=")
		return tree{"items": slices.DeleteFunc(n.Stored(live.Jobs), func(job tree) bool { return spec.As[batchv1.Job](job).Labels[label] != value })}
	case path.Base(folder) == live.Jobs.Resource:
		return n.answerForJob(request.Method, last)
	case isPodsOfJob:
		container, _ := n.created.Load(name)
		status := corev1.PodStatus{Phase: corev1.PodRunning, ContainerStatuses: []corev1.ContainerStatus{Ready}}
		if container.(*Container).HasEnded() {
			ended := corev1.ContainerStateTerminated{ExitCode: 1, Message: container.(*Container).Wait().Message}
			status = corev1.PodStatus{Phase: corev1.PodFailed, ContainerStatuses: []corev1.ContainerStatus{{State: corev1.ContainerState{Terminated: &ended}}}}
		}
		return tree{"items": []any{tree{"metadata": tree{"name": name}, "spec": tree{"nodeName": "node"}, "status": status}}}
	}
	return nil
}

func (n *Network) answerForJob(method, name string) any {
	container, isCreated := n.created.Load(name)
	switch {
	case !isCreated:
	case method == http.MethodDelete:
		container.(*Container).Kill()
	case container.(*Container).HasEnded():
		failed := batchv1.JobCondition{Type: batchv1.JobFailed, Status: corev1.ConditionTrue}
		return tree{"metadata": tree{"name": name, "uid": "uid-" + name}, "status": batchv1.JobStatus{Conditions: []batchv1.JobCondition{failed}}}
	}
	return nil
}

// dialInside connects to a port of the container's own loopback address, as a port-forward does.
func (c *Container) dialInside(port string) (conn net.Conn, err error) {
	err = inNetworkOf(c.command.Process.Pid, func() error {
		conn, err = net.Dial("tcp", "127.0.0.1:"+port)
		return err
	})
	return conn, err
}
