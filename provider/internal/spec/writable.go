package spec

import (
	"fmt"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// writer is the main container of the servers or of Keeper, with the inputs that decide where it can write.
// A preflight cannot try this, as its pod has a /tmp of its own and does not run the image's entrypoint.
type writer struct {
	pod                 *Pod
	overrides           Shape
	podAt, overridesAt  rule.Path
	template, container string
}

func (c *Cluster) checkWritable(check *rule.Check) {
	writer{c.Pod, c.Overrides.Installation, "pod", "overrides.installation", ServerTemplate, ServerContainer}.check(check, "/tmp", sharedMemory)
}

func (k *KeeperInstallation) checkWritable(check *rule.Check) {
	// Keeper's entrypoint stops unless it can write to this folder, wherever Keeper logs.
	logs := "/var/log/clickhouse-keeper"
	for _, variable := range As[[]corev1.EnvVar](k.Pod.Env) {
		if variable.Name == "LOG_DIR" {
			logs = variable.Value
		}
	}
	folders := []string{"/tmp"}
	if path.IsAbs(logs) && !isWithin(logs, KeeperDataFolder) {
		folders = append(folders, path.Clean(logs))
	}
	writer{k.Pod, k.Overrides(), k.prefix + "pod", "overrides.keeper", KeeperTemplate, KeeperContainer}.check(check, folders...)
}

// sharedMemory is where a server's start script keeps its copy of the configuration. It is never part of the root file system.
const sharedMemory = "/dev/shm"

// check refuses a pod whose main container could not write to each of the folders.
func (w writer) check(check *rule.Check, folders ...string) {
	mountsAt := w.podAt.Key("volumeMounts")
	reads := []rule.Path{mountsAt, w.podAt.Key("volumes"), w.podAt.Key("env"), w.podAt.Key("containerSecurityContext"), w.overridesAt}
	mounts := As[[]corev1.VolumeMount](w.pod.VolumeMounts)
	var unmounted []string
	for _, folder := range folders {
		switch i := mountOf(mounts, folder); {
		case i < 0 && folder != sharedMemory:
			unmounted = append(unmounted, folder)
		case i >= 0 && w.isReadOnly(mounts[i]):
			check.On(mountsAt.Index(i), reads...).Refuse("makes %s read-only, and the container must write there. Mount an emptyDir there, without readOnly.", folder)
		}
	}
	if at := w.readOnlyRoot(); at != "" && len(unmounted) > 0 {
		check.On(at, reads...).Refuse("leaves the container unable to write to %s, so it would not start. Mount an emptyDir there, with %s and %s.",
			strings.Join(unmounted, " and "), rule.Public(w.podAt.Key("volumes")), rule.Public(mountsAt))
	}
}

func isWithin(folder, parent string) bool {
	return strings.HasPrefix(path.Clean(folder)+"/", path.Clean("/"+parent)+"/")
}

// mountOf returns the index of the innermost mount that holds a folder, or -1.
func mountOf(mounts []corev1.VolumeMount, folder string) int {
	found := -1
	for i, mount := range mounts {
		if isWithin(folder, mount.MountPath) && (found < 0 || isWithin(mount.MountPath, mounts[found].MountPath)) {
			found = i
		}
	}
	return found
}

func (w writer) isReadOnly(mount corev1.VolumeMount) bool {
	return mount.ReadOnly || slices.ContainsFunc(As[[]corev1.Volume](w.pod.Volumes), func(v corev1.Volume) bool {
		isNeverWritable := v.Secret != nil || v.ConfigMap != nil || v.Projected != nil || v.DownwardAPI != nil || v.Image != nil
		return v.Name == mount.Name && (isNeverWritable || v.PersistentVolumeClaim != nil && v.PersistentVolumeClaim.ReadOnly)
	})
}

// readOnlyRoot returns the input that makes the container's root file system read-only, if one does.
func (w writer) readOnlyRoot() (at rule.Path) {
	const field = "readOnlyRootFilesystem"
	isOn := func(value any) bool { return fmt.Sprint(value) == "true" }
	if isOn(w.pod.ContainerSecurityContext[field]) {
		at = w.podAt.Key("containerSecurityContext").Key(field)
	}
	for i, template := range OverriddenPodTemplates(w.overrides) {
		for j, container := range template.Spec.Containers {
			context, _ := container["securityContext"].(Shape)
			switch value, isSet := context[field]; {
			case !isSet || container["name"] != w.container:
			case isOn(value):
				at = w.overridesAt.Key("spec").Key("templates").Key("podTemplates").Index(i).Key("spec").Key("containers").Index(j).Key("securityContext").Key(field)
			case template.Name == w.template:
				// Only the base template reaches the pods of every zone.
				at = ""
			}
		}
	}
	return at
}
