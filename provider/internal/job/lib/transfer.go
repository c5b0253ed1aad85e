package lib

import (
	"slices"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Transfer is the settings of transfer.sh. Users' clusters keep them in a ConfigMap, so their names never change.
type Transfer struct {
	URL    string `env:"URL"`
	Host   string `env:"HOST"`
	Secure bool   `env:"SECURE"`
	Shards int    `env:"SHARDS"`
	// Cluster is empty for one host, which needs no ON CLUSTER and so no Keeper.
	Cluster string `env:"CLUSTER,optional"`
	// Databases is empty for all but NotDatabases.
	Databases    []string `env:"DATABASES,optional"`
	NotDatabases []string `env:"NOT_DATABASES"`
}

// TransferOf describes a backup or a restore of some databases.
func TransferOf(c *spec.Cluster, place spec.Place, databases []string) Transfer {
	transfer := Transfer{
		URL: place.URL(), Host: names.Of(c).HostPrefix() + "0-0", Secure: c.RequiresTLS(), Shards: c.Shards,
		Databases: databases, NotDatabases: spec.NotUserDatabases,
	}
	if c.Hosts() > 1 {
		transfer.Cluster = c.ClusterName
	}
	return transfer
}

// TransferInputs returns those that TransferOf reads, apart from the databases, and some more.
func TransferInputs(c *spec.Cluster, more ...rule.Path) []rule.Path {
	return slices.Concat(c.StoreInputs(), more, []rule.Path{"clusterName", "shards", "replicas", "tls"})
}
