package guard

// History is what a cluster's revision remembers of the ones before it.
type History struct {
	// StartsAll is set if no server was running before this revision: the cluster is new, was paused, or moves to another Keeper.
	StartsAll bool
	// IsFirst is set if there was no revision before this one, and no installation to adopt.
	IsFirst bool
	// MostReplicas is the largest number of replicas that the cluster has had.
	MostReplicas int
}

// Count is the value of a fact that is a number, or 0 if it is unknown.
func (fs Facts) Count(key string) int { return fs[key].count() }
