package adopt

import (
	"fmt"
	"regexp"
	"slices"
)

// shard is what decides where a Distributed table puts a row.
type shard struct {
	Weight              *int
	InternalReplication any
}

// The operator's spellings of false.
var isFalse = regexp.MustCompile(`(?i)^(0|false|no|off|disabled?)$`).MatchString

// checkShards refuses unequal weights, and internalReplication turned off. No input can express them, so new rows would silently go elsewhere.
func (i *installation) checkShards(hosts []*host) error {
	if len(hosts) == 0 || len(i.Spec.Configuration.Clusters) == 0 {
		return nil
	}
	listed := i.Spec.Configuration.Clusters[0].Layout.Shards
	var weights []int
	for _, h := range hosts {
		s := shard{}
		if h.shard < len(listed) {
			s = listed[h.shard]
		}
		if h.replicas > 1 && isFalse(fmt.Sprint(s.InternalReplication)) {
			return refuse("shard %d has internalReplication off, so Distributed tables write to each replica, and would then write to one. "+
				"Convert its tables to replicated ones and turn it on first.", h.shard)
		}
		if s.Weight == nil {
			s.Weight = new(1)
		}
		weights = append(weights, *s.Weight)
	}
	if slices.Min(weights) != slices.Max(weights) {
		return refuse("the shards differ in weight, which no input keeps, so a key's new rows would go to another shard than its old ones. " +
			"If no query depends on that, give them one weight first.")
	}
	return nil
}
