// Package catalog reads what Kubernetes, the hosts and Keeper have now, as typed values. It decides nothing.
package catalog

import (
	"fmt"
	"regexp"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/altinity"
)

// Layout names the hosts of a cluster, or the members of a Keeper, which count as the replicas of one shard.
type Layout struct {
	// Name is that of the installation.
	Name     string `json:"name"`
	IsKeeper bool   `json:"isKeeper,omitempty"`
	// Prefix starts the name of each host, which ends in <shard>-<replica>.
	Prefix    string `json:"prefix"`
	ClaimName string `json:"claimName"`
	Shards    int    `json:"shards"`
	Replicas  int    `json:"replicas"`
}

// Kind is that of the installation.
func (l Layout) Kind() live.Kind {
	if l.IsKeeper {
		return live.Keepers
	}
	return live.Installations
}

func (l Layout) selector() live.Selector {
	if l.IsKeeper {
		return live.Selector{Labels: altinity.KeeperLabel + "=" + l.Name}
	}
	return live.Selector{Labels: altinity.ServerLabel + "=" + l.Name}
}

// Shard lists the hosts of one shard.
func (l Layout) Shard(shard int) (hosts []string) {
	for replica := range l.Replicas {
		hosts = append(hosts, fmt.Sprintf("%s%d-%d", l.Prefix, shard, replica))
	}
	return hosts
}

// Hosts lists every host, shard by shard.
func (l Layout) Hosts() (hosts []string) {
	for shard := range l.Shards {
		hosts = append(hosts, l.Shard(shard)...)
	}
	return hosts
}

// PodOf is the name of a host's pod.
func PodOf(host string) string { return host + "-0" }

// ClaimOf is the name of a host's data PVC.
func (l Layout) ClaimOf(host string) string { return l.ClaimName + "-" + PodOf(host) }

// dataClaims matches the names of the data PVCs of all hosts, including hosts that the layout no longer has.
func (l Layout) dataClaims() *regexp.Regexp {
	return regexp.MustCompile("^" + regexp.QuoteMeta(l.ClaimName+"-"+l.Prefix) + `\d+-\d+-0$`)
}
