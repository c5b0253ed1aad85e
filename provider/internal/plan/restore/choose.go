package restore

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Choose finds the backup that the input names. input is its path, and all has the oldest first.
// weigh returns the size of a backup. It is called only if the input is latest or a time.
func Choose(input, wanted string, all []catalog.Stored, weigh func(catalog.Stored) (int64, error)) (chosen catalog.Stored, refusal string, _ error) {
	before, isTime := spec.BackupTime(wanted)
	isNamed := !isTime && wanted != spec.LatestBackup
	fitting := slices.DeleteFunc(slices.Clone(all), func(b catalog.Stored) bool {
		return isNamed && b.Name != wanted || isTime && b.EndedAt >= before.Unix()
	})
	if len(fitting) == 0 {
		return chosen, fmt.Sprintf("%s: there is no complete backup that matches it. %s", input, Choices(all)), nil
	}
	chosen = fitting[len(fitting)-1]
	switch {
	case !slices.ContainsFunc(all, func(b catalog.Stored) bool { return b.Name == chosen.Base }):
		return chosen, fmt.Sprintf("%s: the full backup that %s builds on is gone. Name one from before %s. %s", input, chosen.Name, chosen.Base, Choices(all)), nil
	case isNamed:
		return chosen, "", nil
	case chosen.IsPartial:
		return chosen, fmt.Sprintf("%s: the newest backup that matches, %s, is partial. Name the one to restore. %s", input, chosen.Name, Choices(all)), nil
	}
	earlier := rivalsOf(fitting, all)
	if earlier == nil {
		return chosen, "", nil
	}
	own, err := weigh(chosen)
	for _, rival := range earlier {
		var theirs int64
		if err == nil {
			theirs, err = weigh(rival)
		}
		if err == nil && own < theirs/2 {
			return chosen, fmt.Sprintf("%s: the newest backup that matches, %s, holds less than half as much as %s, so its cluster may have been nearly empty. Name the one to restore. %s",
				input, chosen.Name, rival.Name, Choices(all)), nil
		}
	}
	return chosen, "", err
}

// rivalsOf returns the backups to compare the chosen one's size with: the one before it, and the last of each earlier cluster.
// A cluster that was recreated or emptied goes on taking backups, so the newest backup may hold almost nothing.
func rivalsOf(fitting, all []catalog.Stored) (rivals []catalog.Stored) {
	const most = 5
	for _, b := range slices.Backward(fitting[:len(fitting)-1]) {
		hasBase := slices.ContainsFunc(all, func(base catalog.Stored) bool { return base.Name == b.Base })
		if hasBase && len(rivals) < most && !slices.ContainsFunc(rivals, func(other catalog.Stored) bool { return other.ClusterID() == b.ClusterID() }) {
			rivals = append(rivals, b)
		}
	}
	return rivals
}

// Choices lists the newest backups, and always the last whole one of each cluster.
func Choices(all []catalog.Stored) string {
	const newest = 6
	var shown []string
	hasWhole := map[string]bool{}
	for _, b := range slices.Backward(all) {
		text := b.Name + " (ended " + time.Unix(b.EndedAt, 0).UTC().Format(time.RFC3339)
		if b.IsPartial {
			text += ", partial"
		}
		if len(shown) < newest || !b.IsPartial && !hasWhole[b.ClusterID()] && len(shown) < 2*newest {
			shown = append(shown, text+")")
		}
		hasWhole[b.ClusterID()] = hasWhole[b.ClusterID()] || !b.IsPartial
	}
	if shown == nil {
		return "That place has none, so check its URL."
	}
	return "The choices include " + strings.Join(shown, ", ") + "."
}
