package spec

import (
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// DisksSection holds the disks of a server's configuration.
const DisksSection = "storage_configuration/disks"

// checkDisks refuses a disk of the user's own whose files would go with the pod.
func (c *Cluster) checkDisks(check *rule.Check) {
	lasting, volumes := []string{DataFolder}, As[[]corev1.Volume](c.Pod.Volumes)
	for _, mount := range As[[]corev1.VolumeMount](c.Pod.VolumeMounts) {
		if !slices.ContainsFunc(volumes, func(v corev1.Volume) bool { return v.Name == mount.Name && (v.EmptyDir != nil || v.Ephemeral != nil) }) {
			lasting = append(lasting, path.Clean(mount.MountPath))
		}
	}
	configured := c.Configured(ConfigFolder)
	for _, disk := range configured.Names(DisksSection) {
		at := DisksSection + "/" + disk + "/"
		if configured.Text(at+"type") == "cache" {
			continue
		}
		input := rule.Path("files")
		for _, key := range []string{"path", "metadata_path"} {
			if c.ServerSettings[at+key] != nil {
				input = "serverSettings"
			}
			folder := path.Clean(configured.Text(at + key))
			if path.IsAbs(folder) && !slices.ContainsFunc(lasting, func(mount string) bool { return strings.HasPrefix(folder+"/", mount+"/") }) {
				check.On(input, append([]rule.Path{"pod.volumes", "pod.volumeMounts"}, ConfiguredInputs...)...).Refuse(
					"the disk %s keeps its files in %s, where a restart loses them. Use a folder under /var/lib/clickhouse/disks/.", disk, folder)
			}
		}
	}
}
