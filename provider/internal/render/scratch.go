package render

import (
	"maps"
	"slices"
	"strings"

	"github.com/beevik/etree"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// SecretVariables are those that a server's configuration reads from Secrets. A scratch server needs them set, but not to the real values.
var SecretVariables = []string{interserverVariable, clusterSecretVariable, keyIDVariable, secretKeyVariable}

// MountScratchServer gives a pod what job/lib/server.sh needs: empty folders for a server's data and configuration.
// It also mounts files at /files, and returns the ConfigMap that holds them.
func MountScratchServer(pod *corev1.PodSpec, home *spec.Home, files map[string]string, reads []rule.Path) Object {
	mount(pod, spec.OwnVolumePrefix+"data", spec.DataFolder, emptyFolder())
	mount(pod, spec.OwnVolumePrefix+"config", configRoot+"config.d", emptyFolder())
	mount(pod, spec.OwnVolumePrefix+"users", configRoot+"users.d", emptyFolder())

	data := map[string]string{}
	volume := corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: MountedFiles}}
	asKey := strings.NewReplacer("/~", "-", "/", "_")
	for _, path := range slices.Sorted(maps.Keys(files)) {
		data[asKey.Replace(path)] = files[path]
		volume.Items = append(volume.Items, corev1.KeyToPath{Key: asKey.Replace(path), Path: path})
	}
	mount(pod, spec.OwnVolumePrefix+"files", "/files", corev1.VolumeSource{ConfigMap: &volume})

	configMap := object(home, "v1", "ConfigMap", "")
	configMap.Name.Reads = nil
	configMap.Content = from(tree{"data": data}, reads...)
	return configMap
}

// ScratchServerFiles stand in for the files that the operator gives every server.
func ScratchServerFiles() map[string]string {
	return map[string]string{
		spec.ConfigFolder + "01-clickhouse-scratch.xml": XMLFile(func(root *etree.Element) {
			addPaths(root, "", tree{
				// The operator lists two addresses as well, so a user's listen_host takes the place of the first, as on a server.
				"listen_host": []string{"127.0.0.2", "127.0.0.1"}, "listen_try": "1",
				"macros/installation": "scratch", "macros/cluster": "scratch", "macros/shard": "0", "macros/replica": "scratch",
				"send_crash_reports/enabled": "0",
			})
			root.CreateElement("query_thread_log").CreateAttr("remove", "1")
		}),
		spec.ConfigFolder + loggerFileName: loggerFile(),
		spec.UsersFolder + "01-clickhouse-scratch.xml": XMLFile(func(root *etree.Element) {
			ElementAt(root, "users/"+spec.DefaultUser+"/password").CreateAttr("remove", "1")
			ElementAt(root, "profiles/"+spec.OperatorUser)
		}),
	}
}

// MountLive shows a preflight one of the folders that the servers have now, if there are servers.
func MountLive(pod *corev1.PodSpec, folder, configMap string) {
	mount(pod, spec.OwnVolumePrefix+folder, "/"+folder, corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{
		LocalObjectReference: corev1.LocalObjectReference{Name: configMap}, Optional: new(true),
	}})
}
