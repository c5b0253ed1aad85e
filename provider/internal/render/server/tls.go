package server

import (
	"strconv"

	"github.com/beevik/etree"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

const tlsFolder = "/etc/clickhouse-tls/"

func addTLS(config Config, c *spec.Cluster) {
	if c.TLS == nil {
		return
	}
	// The ports are settings and not part of the file, so that the operator learns them too.
	config.Settings["tcp_port_secure"], config.Settings["https_port"] = strconv.Itoa(names.SecureNativePort), strconv.Itoa(names.HTTPSPort)
	config.Files[spec.ConfigFolder+"pulumi-tls.xml"] = XMLFile(func(root *etree.Element) {
		AddPaths(root, "openSSL/server/", map[string]string{
			"certificateFile": tlsFolder + "tls.crt", "privateKeyFile": tlsFolder + "tls.key",
			"verificationMode": "none", "disableProtocols": "sslv2,sslv3,tlsv1,tlsv1_1",
		})
		if !c.TLS.Required {
			return
		}
		// Other servers are verified with this CA. The bucket is still verified with the image's CAs.
		AddPaths(root, "openSSL/client/", map[string]string{"caConfig": tlsFolder + "ca.crt", "loadDefaultCAFile": "true"})
		ElementAt(root, "named_collections/"+spec.ClusterCollection+"/cluster_secure_connection").SetText("1")
		// Remove the plain ports. The operator would only set tcp_port and http_port to 0, which means any free port, and leave the others open.
		for _, port := range []string{"tcp_port", "http_port", "mysql_port", "postgresql_port"} {
			root.CreateElement(port).CreateAttr("remove", "1")
		}
	})
}

// MountCertificate gives a pod the Secret of tls.secretName, if there is one.
func MountCertificate(pod *corev1.PodSpec, c *spec.Cluster) {
	if c.TLS != nil {
		// Without subPath, a renewed certificate reaches the server, which reloads it.
		kube.Mount(pod, spec.OwnVolumePrefix+"tls", tlsFolder, corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: c.TLS.SecretName}})
	}
}
