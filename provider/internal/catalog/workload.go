package catalog

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
)

// Workload is an installation, and what the operator has made of it in Kubernetes.
type Workload struct {
	// Installation is nil if there is none.
	Installation *Installation
	// Pods has every pod of the installation, by its name.
	Pods map[string]*Pod
	// Claims are the data PVCs, sorted by name. They include those of hosts that have been removed.
	Claims []corev1.PersistentVolumeClaim
	// Stopped lists the hosts whose StatefulSet is scaled to 0.
	Stopped []string
}

// ReadWorkload reads the installation first. So the pods are at least as new as the status that calls them complete.
func ReadWorkload(ctx context.Context, k *live.Kube, l Layout) (w Workload, err error) {
	if w.Installation, err = FindInstallation(ctx, k, l.Kind(), l.Name); err != nil {
		return w, err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		w.Pods, err = ReadPods(ctx, k, l)
		return err
	})
	group.Go(func() error {
		// List without a selector, because a PVC that was made by hand, or that a destroy has kept, may lack the operator's labels.
		claims, err := live.List[corev1.PersistentVolumeClaim](ctx, k, live.Claims, live.Selector{})
		isData := l.dataClaims()
		w.Claims = slices.DeleteFunc(claims, func(claim corev1.PersistentVolumeClaim) bool { return !isData.MatchString(claim.Name) })
		return err
	})
	group.Go(func() error {
		sets, err := ReadSets(ctx, k, l)
		for _, set := range sets {
			if set.Replicas() == 0 {
				w.Stopped = append(w.Stopped, set.Name)
			}
		}
		return err
	})
	err = group.Wait()
	return w, err
}

// ReadPods returns the pods of an installation, by their names. It needs only the layout's name and kind.
func ReadPods(ctx context.Context, k *live.Kube, l Layout) (map[string]*Pod, error) {
	pods, err := live.List[*Pod](ctx, k, live.Pods, l.selector())
	byName := map[string]*Pod{}
	for _, pod := range pods {
		byName[pod.Name] = pod
	}
	return byName, err
}

// Hosts lists the hosts that have a pod.
func (w Workload) Hosts() (hosts []string) {
	for _, pod := range slices.Sorted(maps.Keys(w.Pods)) {
		hosts = append(hosts, strings.TrimSuffix(pod, "-0"))
	}
	return hosts
}

// Pod returns a host's pod, or nil.
func (w Workload) Pod(host string) *Pod { return w.Pods[PodOf(host)] }

// HasClaim says whether a data claim exists.
func (w Workload) HasClaim(name string) bool {
	return slices.ContainsFunc(w.Claims, func(claim corev1.PersistentVolumeClaim) bool { return claim.Name == name })
}

// Running returns those of the hosts that have a server which could answer.
func (w Workload) Running(hosts []string) []string {
	return slices.DeleteFunc(slices.Clone(hosts), func(host string) bool { return !w.Pod(host).RunsServer() })
}

// LatestWarning is the newest event of the type Warning about an object whose name has that part. It is empty if there is none, or if it cannot be read.
func LatestWarning(ctx context.Context, k *live.Kube, part string) (text string) {
	events, _ := live.List[corev1.Event](ctx, k, live.Events, live.Selector{Fields: "type=" + corev1.EventTypeWarning}) // it only explains a wait
	var latest time.Time
	for _, event := range events {
		at := event.LastTimestamp.Time
		if at.IsZero() {
			at = event.EventTime.Time
		}
		if strings.Contains(event.InvolvedObject.Name, part) && !at.Before(latest) {
			text, latest = event.InvolvedObject.Name+": "+event.Message, at
		}
	}
	return text
}
