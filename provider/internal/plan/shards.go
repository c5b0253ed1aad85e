package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
)

// Loss is what goes with some shards.
type Loss struct {
	// IsNone is set if every host of those shards has answered, and none holds data.
	IsNone bool
	// Text lists the tables and their rows, or says why that is not known.
	Text string
}

// LossOf takes what each host of each leaving shard holds. Replicas hold the same rows, so a shard counts those of its fullest.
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
