package catalog

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Pod is the pod of a server, a Keeper member or a Job.
type Pod struct{ corev1.Pod }

// Hindrance is why a pod is not ready.
type Hindrance struct {
	// State continues a sentence that starts with the pod's name. It is empty for a pod that is ready.
	State string
	// Detail is what Kubernetes says.
	Detail string
}

// The states of a pod that is not ready. The first three pass by themselves.
const (
	IsStopping     = "is stopping"
	IsStarting     = "is starting, or catching up"
	WaitsForMounts = "waits for its volume to be mounted and its image to be pulled"
	WaitsForClaim  = "waits for its volume to be made"
	WaitsForVolume = "waits for a volume"
	WaitsForNode   = "waits for a node"
	WaitsForImage  = "waits for an image"
	CannotStart    = "cannot start"
)

// Hindrance says what the pod is waiting for.
func (p *Pod) Hindrance() Hindrance {
	unscheduled := p.condition(corev1.PodScheduled).Message
	switch {
	case p.DeletionTimestamp != nil:
		return Hindrance{State: IsStopping}
	case strings.Contains(strings.ToLower(unscheduled), "volume"):
		return Hindrance{WaitsForVolume, unscheduled}
	case unscheduled != "":
		return Hindrance{WaitsForNode, unscheduled}
	case p.Spec.NodeName == "":
		return Hindrance{State: WaitsForClaim}
	}
	for _, container := range slices.Concat(p.Status.InitContainerStatuses, p.Status.ContainerStatuses) {
		switch waiting := container.State.Waiting; {
		case container.Ready:
		case waiting == nil:
			return Hindrance{State: IsStarting}
		case strings.Contains(waiting.Reason, "Image"):
			return Hindrance{WaitsForImage, waiting.Message}
		case waiting.Message != "":
			return Hindrance{CannotStart, waiting.Message}
		default:
			return Hindrance{State: WaitsForMounts}
		}
	}
	if len(p.Status.ContainerStatuses) == 0 {
		return Hindrance{State: WaitsForMounts}
	}
	return Hindrance{}
}

// IsReady says whether the pod is behind its Service.
func (p *Pod) IsReady() bool { return p != nil && p.Hindrance().State == "" }

func (p *Pod) condition(kind corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range p.Status.Conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return corev1.PodCondition{}
}

// Digest returns the digest of the template that a server's pod was created from.
func (p *Pod) Digest() string {
	for _, container := range p.Spec.Containers {
		for _, variable := range container.Env {
			if variable.Name == server.PodDigestVariable {
				return variable.Value
			}
		}
	}
	return ""
}

// FollowsVolume says whether its readiness probe is the one that reads the state of the volume.
func (p *Pod) FollowsVolume() bool {
	return slices.ContainsFunc(p.Spec.Containers, func(container corev1.Container) bool {
		probe := container.ReadinessProbe
		return probe != nil && probe.Exec != nil && slices.Contains(probe.Exec.Command, server.ReadyScript)
	})
}

// Server is the status of the container that runs ClickHouse.
func (p *Pod) Server() corev1.ContainerStatus {
	for _, container := range p.Status.ContainerStatuses {
		if container.Name == spec.ServerContainer {
			return container
		}
	}
	return corev1.ContainerStatus{}
}

// RunsServer says whether there is a server that could answer.
func (p *Pod) RunsServer() bool { return p != nil && p.Server().State.Running != nil }

// LastEnd returns the number and the exit code of the server's container that ended last. Containers are numbered from 0 by restart, and
// the number is -1 if none has ended.
func (p *Pod) LastEnd() (number, exitCode int32) {
	status := p.Server()
	ended := status.LastTerminationState.Terminated
	switch {
	case ended == nil:
		return -1, 0
	case status.State.Waiting != nil:
		return status.RestartCount, ended.ExitCode
	}
	return status.RestartCount - 1, ended.ExitCode
}
