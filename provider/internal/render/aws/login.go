package aws

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// AddLogin gives a pod's first container the access keys in the two named variables, or gives the pod the IAM role.
// A pod reads its login only when it starts. So its environment also names the role or the keys' revision, and a change replaces the pod.
func AddLogin(pod *corev1.PodSpec, c *spec.Cluster, idVariable, secretVariable string) {
	if len(c.Places()) == 0 {
		return
	}
	trustStore(pod, c.ObjectStore.CA)
	container := &pod.Containers[0]
	if role := c.ObjectStore.Auth.Role(); role != nil {
		pod.ServiceAccountName = role.ServiceAccountName
		container.Env = append(container.Env, corev1.EnvVar{Name: "PULUMI_S3_ROLE", Value: kube.RoleARN},
			corev1.EnvVar{Name: "PULUMI_S3_IRSA", Value: strconv.FormatBool(c.ObjectStore.Auth.IRSA != nil)})
		return
	}
	keys := c.ObjectStore.Auth.SecretRef
	container.Env = append(container.Env,
		kube.EnvFromSecret(idVariable, keys.Name, keys.AccessKeyIDKey), kube.EnvFromSecret(secretVariable, keys.Name, keys.SecretAccessKeyKey),
		corev1.EnvVar{Name: "PULUMI_S3_KEYS_REVISION", Value: kube.Sum(keys.Revision)})
}

const caFolder = "/etc/clickhouse-store-ca/"

// trustStore adds a CA to those of a pod's image. The preflight says if it is missing, which kubelet would only wait for.
func trustStore(pod *corev1.PodSpec, ca *spec.StoreCa) {
	if ca == nil {
		return
	}
	kube.Mount(pod, spec.OwnVolumePrefix+"store-ca", caFolder, corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{
		SecretName: ca.SecretName, Items: []corev1.KeyToPath{{Key: ca.Key, Path: "ca.crt"}}, Optional: new(true),
	}})
	// ClickHouse's own setting takes one file, and tls.required needs that. OpenSSL reads the first two of these, and the Jobs the third.
	pod.Containers[0].Env = append(pod.Containers[0].Env, corev1.EnvVar{Name: "SSL_CERT_FILE", Value: caFolder + "ca.crt"},
		corev1.EnvVar{Name: "SSL_CERT_DIR", Value: "/etc/ssl/certs"}, corev1.EnvVar{Name: "PULUMI_S3_CA", Value: caFolder + "ca.crt"})
}

// ServiceAccount is the ServiceAccount that assumes the role.
func ServiceAccount(c *spec.Cluster) kube.Object {
	o := kube.Of(&c.Installation).Object("v1", "ServiceAccount", c.ObjectStore.Auth.Role().ServiceAccountName)
	o.Name.Reads = append(o.Name.Reads, spec.StoreAuthInputs...)
	if c.ObjectStore.Auth.IRSA != nil {
		o.Annotations = rule.Derive(map[string]string{"eks.amazonaws.com/role-arn": kube.RoleARN})
	}
	return o
}
