package mend

import (
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
)

// NeedsFilling says whether a host that answers needs work: it is not whole, has orphans or unfinished work, or needs a restart.
func (h *Host) NeedsFilling() bool {
	return h.answers() && (!h.isWhole() || h.hasOrphans() || h.hasWork() || h.IsStale)
}

// NameFullVolume gives an obstacle the remedy for a volume that is full. A server reports that in many ways, or just makes no progress.
func (c *Cluster) NameFullVolume(o *plan.Obstacle) {
	if h := first(c.Hosts, func(h *Host) bool { return h.answers() && h.IsFull }); h != nil && o != nil && strings.Contains(o.What, h.Name) {
		o.Remedy = plan.FullVolume
	}
}

// Repairs says what Next would do, other than to convert tables. Each line continues "This update".
func (c *Cluster) Repairs() (lines []string) {
	for _, repair := range []struct {
		isDue       func(*Host) bool
		start, rest string
	}{
		{func(h *Host) bool { return h.answers() && h.hasOrphans() }, "makes the replicated tables of ",
			" again with their rows, as Keeper has no record of them. Meanwhile those hosts are out of the Service, and restart"},
		{func(h *Host) bool { return h.answers() && h.IsStale && !h.hasOrphans() }, "restarts ", ", whose memory is of a Keeper or of tables that are gone"},
		{func(h *Host) bool {
			return h.answers() && (h.NeedsFilling() && !h.hasOrphans() && !h.IsStale || c.isEmptied(h))
		}, "fills ", " with the tables and rows of the cluster"},
		{func(h *Host) bool {
			recorded := c.Volumes[c.ClaimOf(h.Name)]
			return h.isWhole() && recorded != "" && recorded != h.Volume
		}, "finds another volume under ", ""},
		{func(h *Host) bool {
			return h.answers() && (slices.ContainsFunc(h.Tables, func(t *catalog.Held) bool { return h.takesPart(t) && isLeftOver(t) }) || h.hasPassing())
		}, "clears up after a conversion on ", ""},
		{func(h *Host) bool { return h.answers() && c.strangersOf(h) != nil }, "takes removed replicas of ", " out of Keeper"},
	} {
		var hosts []string
		for _, h := range where(c.Hosts, repair.isDue) {
			hosts = append(hosts, h.Name)
		}
		if hosts != nil {
			lines = append(lines, repair.start+plan.Some(hosts)+repair.rest)
		}
	}
	return lines
}
