package spec

import (
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

const maxHosts = 1000

// Hosts is the number of servers.
func (c *Cluster) Hosts() int { return c.Shards * c.Replicas }

func (c *Cluster) checkLayout(check *rule.Check) {
	checkAtLeast(check, "shards", c.Shards, 1)
	checkAtLeast(check, "replicas", c.Replicas, 1)
	if c.Hosts() > maxHosts {
		larger, other := rule.Path("shards"), rule.Path("replicas")
		if c.Replicas > c.Shards {
			larger, other = other, larger
		}
		check.On(larger, other).Refuse("%d shards of %d replicas are %d hosts, and the limit is 1,000. Use fewer, larger hosts.",
			c.Shards, c.Replicas, c.Hosts())
	}
	checkZones(check, "zones", c.Zones)
}

func checkZones(check *rule.Check, path rule.Path, zones []string) {
	for i, zone := range zones {
		if zone == "" || len(content.IsLabelValue(zone)) > 0 {
			check.On(path.Index(i)).Refuse("%q is not a zone. Give each its own entry, as nodes have it in their label topology.kubernetes.io/zone.", zone)
		}
	}
}

// ZoneOf returns the zone that a replica is pinned to, or nothing.
func ZoneOf(replica int, zones []string) string {
	if len(zones) == 0 {
		return ""
	}
	return zones[replica%len(zones)]
}

// A pod's volume chi-<name>-deploy-confd-<cluster>-<shard>-<replica> must fit in 63 characters, and so must Keeper's.
const maxNameParts = 44

// checkNameLength refuses a name that makes a pod's volume names too long. reads has the path of clusterName first, then those of the counts.
func checkNameLength(check *rule.Check, name, clusterName string, shards, replicas int, reads ...rule.Path) {
	lastHost := fmt.Sprintf("%d-%d", shards-1, replicas-1)
	if room := maxNameParts - len(strings.Trim(clusterName, "-")) - len(lastHost); len(name) > room {
		check.On("name", reads...).Refuse("%q has %d characters, and the names of its pods' volumes leave room for %d. Shorten name or %s.",
			name, len(name), room, rule.Public(reads[0]))
	}
}

// defaultWait outlasts the operator, which says why it gives up. That waits for each host to start, and for a replica's queries to end before that.
func defaultWait(hosts, waitsPerHost int) time.Duration {
	return time.Duration(hosts) * (2*time.Minute + time.Duration(waitsPerHost*HostWaitSeconds)*time.Second)
}
