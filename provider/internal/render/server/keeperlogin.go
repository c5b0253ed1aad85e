package server

import (
	"github.com/beevik/etree"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

const (
	// KeeperLoginKey is the key of the Secret that holds KeeperLoginFile.
	KeeperLoginKey = "login.xml"
	// KeeperLoginCopy is where follow.sh keeps that file on each host's volume.
	KeeperLoginCopy = spec.DataFolder + "/pulumi-keeper-login.xml"
)

// mountKeeperLogin mounts the Secret with the credentials for Keeper, which the plugin writes. All hosts need them within seconds of each
// other, so they are in a file that servers reload. The mount is optional, as the Secret may not exist at first.
func mountKeeperLogin(pod *corev1.PodSpec, c *spec.Cluster) {
	kube.Mount(pod, spec.OwnVolumePrefix+"keeper-login", "/etc/pulumi-keeper-login", corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{
		SecretName: names.Of(c).KeeperLogin(), Items: []corev1.KeyToPath{{Key: KeeperLoginKey, Path: KeeperLoginKey}}, Optional: new(true),
	}})
}

// KeeperLoginFile gives a server an identity, which is user:password.
func KeeperLoginFile(identity string) string {
	return XMLFile(func(root *etree.Element) {
		// An adopted installation may have an identity of its own, so remove that first. ClickHouse would otherwise keep both elements, as
		// their attributes differ, and then refuse to start.
		former := ElementAt(root, "zookeeper/identity")
		former.CreateAttr("remove", "1")
		element := former.Parent().CreateElement("identity")
		element.CreateAttr("hide_in_preprocessed", "true")
		element.SetText(identity)
	})
}

// IdentityIn returns the identity in a KeeperLoginFile. It is empty for any other text.
func IdentityIn(file string) string {
	for _, element := range topElements(file) {
		if identity := element.FindElement("identity[@hide_in_preprocessed]"); identity != nil {
			return identity.Text()
		}
	}
	return ""
}
