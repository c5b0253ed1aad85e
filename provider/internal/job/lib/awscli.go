package lib

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/aws"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Bucket is the settings of awscli.sh.
type Bucket struct {
	Name     string `env:"BUCKET"`
	Prefix   string `env:"PREFIX"`
	Endpoint string `env:"ENDPOINT,optional"`
	Region   string `env:"REGION"`
	// Addressing is empty for the AWS CLI's default, which is the same as ours.
	Addressing spec.Addressing `env:"ADDRESSING,optional"`
}

// BucketOf describes a place.
func BucketOf(place spec.Place) Bucket {
	return Bucket{place.Bucket, place.Prefix, place.Endpoint, cmp.Or(place.Region, "us-east-1"), place.Addressing}
}

// AWSCLIPod runs a program in the image of the AWS CLI, with the servers' login. SQL cannot delete a folder.
func (b Builder) AWSCLIPod(c *spec.Cluster, name string, program Program) corev1.PodSpec {
	pod := b.Pod(name, program)
	pod.Containers[0].Image = c.AWSCLIImage()
	aws.AddLogin(&pod, c, "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
	return pod
}
