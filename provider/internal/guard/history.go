package guard

import (
	"slices"
)

// History is what a revision remembers of the ones before it. That of a Keeper on its own has only HasLaterKeeper.
type History struct {
	// KeepsFirstPod is set while the servers have the pod that release 0.1.0 gave them. It stays until an edit replaces that pod anyway.
	KeepsFirstPod bool
	// HasLaterKeeper is set unless release 0.1.0 made the Keeper. Such a Keeper keeps its annotation pulumi.com/waitFor, which is on its pods too,
	// and its Jobs get no right that whoever made it may lack.
	HasLaterKeeper bool
	// StartsAll is set if no server was running before this revision: the cluster is new, or was paused.
	StartsAll bool
	// IsFirst is set if there was no revision before this one, and no installation to adopt.
	IsFirst bool
	// MostReplicas is the largest number of replicas that the cluster has had.
	MostReplicas int
}

// Count is the value of a fact that is a number, or 0 if it is unknown.
func (fs Facts) Count(key string) int { return fs[key].count() }

// RestartsServers says whether the facts alone show that an edit replaces the servers' pods.
func RestartsServers(before, after Facts) bool {
	isFirstKeeper := before["keeper"].Value == "" && after["keeper"].Value != ""
	return isFirstKeeper || slices.ContainsFunc([]string{"version", "tls.required", "replicateSqlUsers", "storage.mode"}, change{before: before, after: after}.differs)
}
