package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
)

// ReturningShard refuses to add a shard on volumes that were kept when it was removed. Its rows may have been moved to the others since.
func ReturningShard(wanted catalog.Layout, found catalog.Workload, allowChanges []string) string {
	running, _ := found.Installation.Spec.Counts()
	for shard := running; running > 0 && shard < wanted.Shards; shard++ {
		var kept []string
		for _, claim := range found.Claims {
			if strings.HasPrefix(claim.Name, fmt.Sprintf("%s-%s%d-", wanted.ClaimName, wanted.Prefix, shard)) && claim.Spec.VolumeName != "" {
				kept = append(kept, claim.Name)
			}
		}
		if token := (guard.Token{Path: "volume", From: fmt.Sprint("shard-", shard), To: "kept"}).String(); kept != nil && !slices.Contains(allowChanges, token) {
			return fmt.Sprintf("shards: shard %d would come back on the volumes that it had, so rows that were moved to another shard would count twice. "+
				"If they were all moved, or it had none, delete the claims %s. To have its rows back in every query, add allowChanges: [%q].", shard, Some(kept), token)
		}
	}
	return ""
}

// Loss is the data that would be lost with the shards that are removed.
type Loss struct {
	// IsNone is set if every host of those shards has answered, and none holds data.
	IsNone bool
	// Text lists the tables and their rows, or says why that is not known.
	Text string
}

// LossOf sums up the contents of the hosts of each shard that is removed. Replicas hold the same rows, so for each table a shard
// counts only its largest replica.
func LossOf(shards [][]catalog.Answer[[]catalog.Content]) Loss {
	rows := map[string]int64{}
	for _, shard := range shards {
		fullest := map[string]int64{}
		for _, answer := range shard {
			if answer.Err != nil {
				return Loss{Text: answer.Host + " does not answer, so what it holds is not known"}
			}
			for _, content := range answer.Value {
				fullest[content.Table] = max(fullest[content.Table], content.Rows)
			}
		}
		for table, count := range fullest {
			rows[table] += count
		}
	}
	if len(rows) == 0 {
		return Loss{IsNone: true, Text: "they hold no rows"}
	}
	tables := slices.Sorted(maps.Keys(rows))
	slices.SortStableFunc(tables, func(a, b string) int { return cmp.Compare(rows[b], rows[a]) })
	for i, table := range tables {
		if rows[table] > 0 {
			tables[i] = fmt.Sprintf("%d rows of %s", rows[table], table)
		} else {
			tables[i] = "the data of " + table
		}
	}
	return Loss{Text: "they hold " + Some(tables)}
}
