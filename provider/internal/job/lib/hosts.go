package lib

import (
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Hosts is the settings of hosts.sh.
type Hosts struct {
	Prefix   string `env:"HOST_PREFIX"`
	Shards   int    `env:"SHARDS"`
	Replicas int    `env:"REPLICAS"`
}

// HostsOf describes the hosts of a cluster. It reads name, clusterName, shards and replicas.
func HostsOf(c *spec.Cluster) Hosts { return Hosts{names.Of(c).HostPrefix(), c.Shards, c.Replicas} }
