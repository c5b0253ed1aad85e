package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
)

func shardOf(inventories ...catalog.Inventory) (shard []catalog.Answer[catalog.Inventory]) {
	for replica, inventory := range inventories {
		shard = append(shard, catalog.Answer[catalog.Inventory]{Host: fmt.Sprint("chi-a-c-0-", replica), Value: inventory})
	}
	return shard
}

func TestOnlyAReplicatedTableThatAHostLacksIsAFault(t *testing.T) {
	const replicated = `{engine: ReplicatedMergeTree, path: /t, `
	for _, c := range [][3]string{
		{replicated + `}`, replicated + `}`, `^ \| $`},
		{replicated + `members: [chi-a-c-0-1]}`, "", `^The table d.t is missing on chi-a-c-0-1, though Keeper lists that replica.* create it there as SHOW CREATE`},
		{replicated + `members: [chi-a-c-0-10]}`, "", `^ \| The table d.t is missing on chi-a-c-0-1: create it there`},
		{replicated + `}`, `{engine: ReplicatedMergeTree, path: /u}`, `^The table d.t is at /t on \S+ and is at /u on \S+, so they share no rows`},
		{replicated + `}`, `{engine: MergeTree}`, `^The table d.t is at /t on \S+ and is not replicated on`},
		{replicated + `}`, replicated + `isReadOnly: true}`, `^The table d.t is read-only on chi-a-c-0-1`},
		{replicated + `definition: a}`, replicated + `definition: b}`, `^ \| The table d.t is not defined alike`},
		{`{engine: MergeTree}`, `{engine: MergeTree}`, `^ \| The table d.t is a plain MergeTree.*set replicateTables: true`},
		{`{engine: Log, hasRows: true}`, `{engine: Log}`, `^ \| The table d.t has the engine Log, so its rows on chi-a-c-0-0 are`},
		{`{engine: Log}`, `{engine: Log}`, `^ \| $`},
	} {
		var inventories [2]catalog.Inventory
		for i := range inventories {
			if c[i] != "" {
				entry := decode[catalog.Entry](t, c[i])
				entry.Kind, entry.Database, entry.Name = catalog.TableEntry, "d", "t"
				inventories[i].Entries = []catalog.Entry{entry}
			}
		}
		result := plan.Compare(false, shardOf(inventories[:]...))
		assert.Regexp(t, c[2], strings.Join(result.Faults, "\n")+" | "+strings.Join(result.Warnings, "\n"))
	}
}

func TestAHostThatLacksATableOfItsReplicatedDatabaseIsAFaultEvenAlone(t *testing.T) {
	result := plan.Compare(false, shardOf(catalog.Inventory{
		Absent: []string{"d.gone"}, Entries: []catalog.Entry{{Kind: catalog.TableEntry, Database: "d", Name: "plain", Engine: "MergeTree"}},
	}))
	assert.Regexp(t, `^\[chi-a-c-0-0 lacks d.gone, which Keeper has`, result.Faults)
	assert.Empty(t, result.Warnings, "a lone replica has no peer to miss its plain tables")
}

func BenchmarkCompare(b *testing.B) {
	for _, tables := range []int{1000, 100_000} {
		var inventory catalog.Inventory
		for i := range tables {
			inventory.Entries = append(inventory.Entries, catalog.Entry{Kind: catalog.TableEntry, Database: "d", Name: fmt.Sprint(i), Engine: "ReplicatedMergeTree", Path: fmt.Sprint("/", i)})
		}
		b.Run(fmt.Sprint(tables, " tables"), func(b *testing.B) {
			for b.Loop() {
				plan.Compare(false, shardOf(inventory, inventory, inventory))
			}
		})
	}
}
