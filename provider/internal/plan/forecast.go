package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Effect is what an update will do to the pods of one installation.
type Effect struct {
	Restarts, Starts, Stops []string
	// Causes say why hosts restart.
	Causes []string
}

// EffectOf compares the installation that will be applied with the one that runs.
func EffectOf(w Wanted, next *catalog.Installation, found catalog.Workload) (e Effect) {
	staying := map[string]bool{}
	causes := map[string]bool{}
	byReplica := make([][]string, w.Replicas)
	if found.Installation != nil {
		for replica := range byReplica {
			byReplica[replica] = restartCauses(w, found.Installation, next, replica)
		}
	}
	for i, host := range w.Hosts() {
		pod, own := found.Pod(host), byReplica[i%w.Replicas]
		if pod != nil && own == nil && pod.Digest() != w.PodDigest {
			own = []string{"an earlier update has not finished"}
		}
		switch staying[catalog.PodOf(host)] = !w.IsPaused; {
		case w.IsPaused:
		case pod == nil:
			e.Starts = append(e.Starts, host)
		case own != nil:
			e.Restarts = append(e.Restarts, host)
			for _, cause := range own {
				causes[cause] = true
			}
		}
	}
	for _, pod := range slices.Sorted(maps.Keys(found.Pods)) {
		if !staying[pod] {
			e.Stops = append(e.Stops, strings.TrimSuffix(pod, "-0"))
		}
	}
	e.Causes = slices.Sorted(maps.Keys(causes))
	return e
}

func restartCauses(w Wanted, before, after *catalog.Installation, replica int) (causes []string) {
	differs := func(cause string, a, b any) {
		if !equality.Semantic.DeepEqual(a, b) {
			causes = append(causes, cause+" changes")
		}
	}
	was, will := startupConfig(w, &before.Spec), startupConfig(w, &after.Spec)
	for name := range keysOf(was.Settings, will.Settings) {
		differs("the setting "+name, lookUp(was.Settings, name), lookUp(will.Settings, name))
	}
	for name := range keysOf(was.Files, will.Files) {
		differs("the file "+name, lookUp(was.Files, name), lookUp(will.Files, name))
	}
	differs("whether there is a Keeper", len(before.Spec.Configuration.Zookeeper.Nodes) > 0, len(after.Spec.Configuration.Zookeeper.Nodes) > 0)
	// A StatefulSet cannot change its claim template, so the operator makes it anew.
	if after.Spec.Defaults.StorageManagement.Provisioner == "StatefulSet" {
		differs("the size of the volume", before.Spec.Claim().Resources, after.Spec.Claim().Resources)
	}
	// The operator copies an installation's annotations to its pods.
	differs("an annotation of the installation", ownAnnotations(before), ownAnnotations(after))

	oldPod, newPod := before.Spec.Template(replica), after.Spec.Template(replica)
	a, b := mainContainer(&oldPod), mainContainer(&newPod)
	differs("the image", a.Image, b.Image)
	differs("podResources", a.Resources, b.Resources)
	differs("a label or an annotation of the pod", oldPod.ObjectMeta, newPod.ObjectMeta)
	differs("the placement of the pod", oldPod.Spec.Affinity, newPod.Spec.Affinity)
	// The digest in the pod changes with each of the above, so it is named only if nothing else explains the restart.
	if causes == nil {
		differs("the pod", oldPod.Spec, newPod.Spec)
	}
	return causes
}

func startupConfig(w Wanted, s *catalog.InstallationSpec) server.Config {
	texts := func(values map[string]any) map[string]string {
		all := map[string]string{}
		for name, value := range values {
			all[name] = fmt.Sprint(value)
		}
		return all
	}
	config := server.Config{Settings: texts(s.Configuration.Settings), Files: texts(s.Configuration.Files)}
	if w.IsKeeper {
		return config
	}
	return config.AtStartup()
}

func keysOf(a, b map[string]string) map[string]string {
	all := maps.Clone(a)
	maps.Copy(all, b)
	return all
}

// lookUp tells an empty value from an absent one.
func lookUp(values map[string]string, name string) []any {
	value, isThere := values[name]
	return []any{value, isThere}
}

// ownAnnotations leaves out the one that kubectl adds, which the operator does not copy.
func ownAnnotations(i *catalog.Installation) map[string]string {
	annotations := maps.Clone(i.Annotations)
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	return annotations
}

func mainContainer(pod *corev1.PodTemplateSpec) corev1.Container {
	for _, container := range pod.Spec.Containers {
		if container.Name == spec.ServerContainer || container.Name == spec.KeeperContainer {
			return container
		}
	}
	return corev1.Container{}
}

// Forecast is what an update will do, for a preview to say.
type Forecast struct {
	Servers, Keeper Effect
	// Replicas is the number of hosts in a shard, and Members the size of Keeper. With only one, a restart pauses inserts.
	Replicas, Members int
	// IsNew is set if nothing runs yet. The forecast then says nothing about inserts.
	IsNew bool
	// Converts lists the tables that become replicated.
	Converts []string
	// Repairs each continue a sentence that starts with "This update". Stops is the error that the update is expected to fail with.
	Repairs []string
	Stops   string
	// SwitchesFetches is set if parts are fetched over TLS from now on, or no longer.
	SwitchesFetches bool
	// HidesNames is set if the name of a setting or a file may be secret.
	HidesNames bool
}

// IsDue says whether there is work on the tables or the volumes, even with no edit.
func (f Forecast) IsDue() bool { return len(f.Repairs)+len(f.Converts) > 0 }

// Lines returns the forecast as sentences. For a running cluster with no repair, the last says whether inserts pause.
func (f Forecast) Lines() (lines []string) {
	var pauses []string
	describe := func(e Effect, unit string) {
		causes := Some(e.Causes)
		if f.HidesNames {
			causes = "the configuration or the pod changes"
		}
		if len(e.Restarts) > 0 {
			lines = append(lines, fmt.Sprintf("This update restarts %s, because %s.", counted(e.Restarts, unit), causes))
		}
		if len(e.Starts) > 0 {
			lines = append(lines, fmt.Sprintf("This update starts %s.", counted(e.Starts, unit)))
		}
		if len(e.Stops) > 0 {
			lines = append(lines, fmt.Sprintf("This update stops %s.", counted(e.Stops, unit)))
		}
	}
	describe(f.Servers, "server")
	describe(f.Keeper, "Keeper member")
	for _, repair := range f.Repairs {
		lines = append(lines, "This update "+repair+".")
	}
	if f.Stops != "" {
		return append(lines, "It will stop at the following. "+f.Stops)
	}
	if f.IsNew {
		return lines
	}
	if len(f.Servers.Restarts) == 0 && f.Replicas > 0 {
		lines = append(lines, "No server restarts.")
	}
	if len(f.Servers.Restarts) > 0 && f.Replicas == 1 {
		pauses = append(pauses, "while a server restarts, as no replica can take its place")
	}
	if f.SwitchesFetches && f.Replicas > 1 {
		lines = append(lines, "A replica that has restarted and one that has not cannot fetch each other's parts, so they differ until all have.")
	}
	if f.SwitchesFetches && f.Replicas > 2 {
		pauses = append(pauses, "on a replica that is cut off from the majority in that way")
	}
	if len(f.Keeper.Restarts) > 0 && f.Members == 1 {
		pauses = append(pauses, "for replicated tables while Keeper's only member restarts")
	}
	if len(f.Converts) > 0 {
		pauses = append(pauses, "for a moment for each of "+Some(f.Converts)+", while it is converted")
	}
	switch {
	case len(f.Servers.Stops) > 0 && f.Replicas == 0:
		return append(lines, "Inserts fail until the cluster is resumed.")
	case pauses != nil:
		return append(lines, "Inserts pause "+strings.Join(pauses, ", and ")+".")
	case f.Repairs != nil:
		return lines
	case len(f.Servers.Restarts)+len(f.Keeper.Restarts) > 0:
		return append(lines, "They take turns, so inserts do not pause.")
	}
	return append(lines, "Inserts do not pause.")
}

func counted(hosts []string, unit string) string {
	if len(hosts) == 1 {
		return "the " + unit + " " + hosts[0]
	}
	return fmt.Sprintf("%d %ss (%s)", len(hosts), unit, Some(hosts))
}
