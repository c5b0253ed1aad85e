package mend

import (
	"maps"
	"slices"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
)

// Loss is how the refusal starts when a shard has lost every volume. The caller can recognise it, and add which backup is available.
const Loss = "A shard has lost its rows"

// refuseLosses fails the update if a shard has lost every volume. Otherwise the update would succeed, and the shard would be empty.
func (c *Cluster) refuseLosses(*Memory) Plan {
	for _, h := range c.Hosts {
		shard := c.shardOf(h)
		if h != shard[0] || slices.ContainsFunc(shard, (*Host).mayHold) {
			continue
		}
		answering := where(shard, (*Host).answers)
		isAccepted := func(h *Host) bool { return c.allows(token("volume", h.Volume, "empty")) }
		if answering != nil && c.hasLostAll(shard, answering) && !slices.ContainsFunc(answering, isAccepted) {
			return refuse("%s: %s is on a new volume, and no other replica has what the old one had. If you still have that volume, put it back under the claim %s. "+
				"If not, restore a backup into a new cluster. To go on without those rows, add allowChanges: [%q]",
				Loss, answering[0].Name, c.ClaimOf(answering[0].Name), token("volume", answering[0].Volume, "empty"))
		}
	}
	return Plan{}
}

func (c *Cluster) hasLostAll(shard, answering []*Host) bool {
	if slices.ContainsFunc(answering, func(h *Host) bool {
		recorded, isRecorded := c.Volumes[c.ClaimOf(h.Name)]
		return h.Volume == recorded || h.State == catalog.Removed || h.State == catalog.Returned || h.isWhole() && !isRecorded && len(shard) > 1
	}) {
		return false
	}
	if len(c.Volumes) > 0 || c.IsFirst {
		return slices.ContainsFunc(shard, func(h *Host) bool { return c.Volumes[c.ClaimOf(h.Name)] != "" })
	}
	// No update has recorded the volumes yet, but Keeper may know of parts.
	return !slices.ContainsFunc(answering, (*Host).isWhole) && slices.ContainsFunc(answering, func(h *Host) bool { return c.describe(h, c.recordsOf(h), nil) != nil })
}

// remember records the volumes, once every host is whole.
func (c *Cluster) remember(*Memory) Plan {
	volumes := map[string]string{}
	for _, h := range c.Hosts {
		volumes[c.ClaimOf(h.Name)] = h.Volume
	}
	if maps.Equal(volumes, c.Volumes) {
		return Plan{}
	}
	return Plan{Volumes: volumes}
}
