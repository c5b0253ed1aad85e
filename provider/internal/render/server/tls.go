package server

import (
	"cmp"
	"strconv"

	"github.com/beevik/etree"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/altinity"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

const (
	tlsFolder = "/etc/clickhouse-tls/"
	// TLSFile has the certificate, and with tls.required the ports.
	TLSFile = spec.ConfigFolder + "pulumi-tls.xml"
)

func addTLS(config Config, c *spec.Cluster) {
	if c.TLS == nil {
		return
	}
	// The ports are settings and not part of the file, so that the operator learns them too.
	config.Settings["tcp_port_secure"], config.Settings["https_port"] = strconv.Itoa(names.SecureNativePort), strconv.Itoa(names.HTTPSPort)
	config.Files[TLSFile] = XMLFile(func(root *etree.Element) {
		AddPaths(root, "openSSL/server/", map[string]string{
			"certificateFile": tlsFolder + "tls.crt", "privateKeyFile": tlsFolder + "tls.key",
			"verificationMode": "none", "disableProtocols": "sslv2,sslv3,tlsv1,tlsv1_1",
		})
		if !c.TLS.Required {
			return
		}
		addTrust(ElementAt(root, "openSSL/client"))
		ElementAt(root, "named_collections/"+spec.ClusterCollection+"/cluster_secure_connection").SetText("1")
		// Remove the plain ports. The operator would only set tcp_port and http_port to 0, which means any free port, and leave the others open.
		for _, port := range []string{"tcp_port", "http_port", "mysql_port", "postgresql_port", "interserver_http_port"} {
			root.CreateElement(port).CreateAttr("remove", "1")
		}
		// Parts are fetched over TLS on the usual port, and from the name that the certificate has.
		root.CreateElement("interserver_https_port").SetText(strconv.Itoa(names.FetchPort))
		root.CreateElement("interserver_https_host").CreateAttr("from_env", hostVariable)
	})
}

// addTrust makes a server verify other servers with the Secret's CA. The bucket is still verified with the image's CAs.
//
// If the Secret has no ca.crt, the start script puts another caConfig element in the variable PULUMI_TLS_TRUST. Of two such elements the
// first counts. So any from an earlier file is removed, the variable comes next, and ca.crt comes last.
func addTrust(client *etree.Element) {
	client.CreateElement("caConfig").CreateAttr("remove", "1")
	include := client.CreateElement("include")
	include.CreateAttr("from_env", "PULUMI_TLS_TRUST")
	include.CreateAttr("optional", "true")
	client.CreateElement("caConfig").SetText(tlsFolder + "ca.crt")
	client.CreateElement("loadDefaultCAFile").SetText("true")
}

// Certificate has cert-manager write the Secret of tls.secretName.
func Certificate(c *spec.Cluster) kube.Object {
	issuer := *cmp.Or(c.TLS.IssuerRef, &spec.IssuerRef{})
	o := kube.Of(&c.Installation).Object("cert-manager.io/v1", "Certificate", names.Of(c).Certificate())
	o.Annotations = rule.Derive(map[string]string{altinity.WaitForAnnotation: "condition=Ready"})
	o.Content = rule.Derive(kube.Tree{"spec": kube.Tree{
		"secretName": c.TLS.SecretName, "dnsNames": names.DNSNames(c),
		"issuerRef": kube.Tree{"group": "cert-manager.io", "kind": issuer.Kind, "name": issuer.Name},
		"usages":    []string{"digital signature", "key encipherment", "server auth"},
	}}, "name", "namespace", "clusterName", "clusterDomain", "shards", "replicas", "service.name", "tls.secretName", "tls.issuerRef")
	return o
}

// MountCertificate gives a pod the Secret of tls.secretName, if there is one.
func MountCertificate(pod *corev1.PodSpec, c *spec.Cluster) {
	if c.TLS != nil {
		// Without subPath, a renewed certificate reaches the server, which reloads it.
		kube.Mount(pod, spec.OwnVolumePrefix+"tls", tlsFolder, corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: c.TLS.SecretName}})
	}
}
