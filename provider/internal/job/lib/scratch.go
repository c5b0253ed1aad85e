package lib

import (
	"maps"
	"slices"
	"strings"

	"github.com/beevik/etree"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// MountScratchServer gives a pod what server.sh needs: empty folders for a server's data and configuration.
// It also mounts files at /files, and returns the ConfigMap that holds them.
func MountScratchServer(pod *corev1.PodSpec, owner kube.Owner, files map[string]string, reads []rule.Path) kube.Object {
	kube.Mount(pod, spec.OwnVolumePrefix+"data", spec.DataFolder, kube.EmptyDir())
	kube.Mount(pod, spec.OwnVolumePrefix+"config", server.ConfigRoot+"config.d", kube.EmptyDir())
	kube.Mount(pod, spec.OwnVolumePrefix+"users", server.ConfigRoot+"users.d", kube.EmptyDir())

	data := map[string]string{}
	volume := corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: kube.MountedFiles}}
	asKey := strings.NewReplacer("/~", "-", "/", "_")
	for _, path := range slices.Sorted(maps.Keys(files)) {
		data[asKey.Replace(path)] = files[path]
		volume.Items = append(volume.Items, corev1.KeyToPath{Key: asKey.Replace(path), Path: path})
	}
	kube.Mount(pod, spec.OwnVolumePrefix+"files", "/files", corev1.VolumeSource{ConfigMap: &volume})

	configMap := owner.AutoNamed("v1", "ConfigMap")
	configMap.Content = rule.Derive(kube.Tree{"data": data}, reads...)
	return configMap
}

// ScratchServerFiles stand in for the files that the operator gives every server.
func ScratchServerFiles() map[string]string {
	return map[string]string{
		spec.ConfigFolder + "01-clickhouse-scratch.xml": server.XMLFile(func(root *etree.Element) {
			server.AddPaths(root, "", kube.Tree{
				// The operator lists two addresses as well, so a user's listen_host takes the place of the first, as on a server.
				"listen_host": []string{"127.0.0.2", "127.0.0.1"}, "listen_try": "1",
				"macros/installation": "scratch", "macros/cluster": "scratch", "macros/shard": "0", "macros/replica": "scratch",
				"send_crash_reports/enabled": "0",
			})
			root.CreateElement("query_thread_log").CreateAttr("remove", "1")
		}),
		spec.ConfigFolder + server.LoggerFileName: server.LoggerFile(),
		spec.UsersFolder + "01-clickhouse-scratch.xml": server.XMLFile(func(root *etree.Element) {
			server.ElementAt(root, "users/"+spec.DefaultUser+"/password").CreateAttr("remove", "1")
			server.ElementAt(root, "profiles/"+spec.OperatorUser)
		}),
	}
}

// MountLive shows a preflight one of the folders that the servers have now, if there are servers.
func MountLive(pod *corev1.PodSpec, folder, configMap string) {
	kube.Mount(pod, spec.OwnVolumePrefix+folder, "/"+folder, corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{
		LocalObjectReference: corev1.LocalObjectReference{Name: configMap}, Optional: new(true),
	}})
}
