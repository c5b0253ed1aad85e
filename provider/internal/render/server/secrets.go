package server

import (
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// The keys of InternalSecret.
const (
	JobsPasswordKey        = "jobsPassword"
	clusterSecretKey       = "clusterSecret"
	interserverPasswordKey = "interserverPassword"
)

// InternalSecret is the Secret with the passwords that only the servers, the Jobs and the plugin use. They never change.
func InternalSecret(c *spec.Cluster) kube.Object {
	o := kube.Of(&c.Installation).Object("v1", "Secret", names.Of(c).InternalSecret())
	o.Content = rule.Derive(kube.SecretData(map[string]string{
		JobsPasswordKey: kube.JobsPassword, clusterSecretKey: kube.ClusterSecret, interserverPasswordKey: kube.InterserverPassword,
	}))
	return o
}
