package catalog

import (
	"context"
	"regexp"
	"strconv"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
)

// Range is the block numbers of the inserts that a part's rows came from. All replicas of a table use the same numbers.
type Range struct {
	Partition string
	Min, Max  int64
}

// Contains says whether another range lies within this one.
func (r Range) Contains(other Range) bool {
	return r.Partition == other.Partition && r.Min <= other.Min && other.Max <= r.Max
}

// Meets says whether two ranges share an insert.
func (r Range) Meets(other Range) bool {
	return r.Partition == other.Partition && r.Min <= other.Max && other.Min <= r.Max
}

var partName = regexp.MustCompile(`^([^_]+)_(\d+)_(\d+)_\d+(_\d+)?$`)

// RangeOf reads a part's name. It returns the zero value for a name of another form.
func RangeOf(name string) (r Range) {
	if match := partName.FindStringSubmatch(name); match != nil {
		r.Partition = match[1]
		r.Min, _ = strconv.ParseInt(match[2], 10, 64) // they are digits
		r.Max, _ = strconv.ParseInt(match[3], 10, 64)
	}
	return r
}

// Part is a part on a host's disk.
type Part struct {
	Range
	Name string
	// Checksum covers the part's uncompressed data. It stays the same when the part is linked into another table.
	Checksum              string
	Level, Mutation, Rows int64
	// IsActive is false for one that a merge, a mutation or a drop has replaced. A server keeps those for some minutes.
	IsActive bool
}

// DetachedPart is a folder that a table no longer reads, and that would go with the table.
type DetachedPart struct {
	Range
	// Reason is empty for one that a user has detached.
	Name, Reason, Folder string
	Level                int64
}

// readContents fills in each table's parts, replication queue and mutations. It reads the queues first, so that a fetch which ends in
// between shows either in the queue or as a part.
func readContents(ctx context.Context, server live.SQL, tables map[Table]*Held, where string) error {
	const owner = "SELECT database AS ownerDatabase, table AS owner, "
	type owned struct{ OwnerDatabase, Owner string }
	of := func(o owned) *Held {
		if held := tables[Table{o.OwnerDatabase, o.Owner}]; held != nil {
			return held
		}
		return &Held{}
	}
	pending, err := live.Rows[struct {
		owned
		Kind, Entry string
	}](ctx, server, live.Query{Text: owner + "'queue' AS kind, concat(type, ' ', new_part_name) AS entry FROM system.replication_queue WHERE type != 'MERGE_PARTS' AND " + where +
		" UNION ALL " + owner + "if(latest_fail_reason = '', 'mutation', 'failing'), '' FROM system.mutations WHERE NOT is_done AND " + where})
	if err != nil {
		return err
	}
	for _, row := range pending {
		if held := of(row.owned); row.Kind == "queue" {
			held.Queue = append(held.Queue, row.Entry)
		} else {
			held.IsMutating, held.HasFailingMutation = true, held.HasFailingMutation || row.Kind == "failing"
		}
	}
	parts, err := live.Rows[struct {
		owned
		Part
	}](ctx, server, live.Query{Text: owner + `name, partition_id AS partition, min_block_number AS min, max_block_number AS max, level, rows, toBool(active) AS isActive,
		if(data_version = min_block_number, 0, data_version) AS mutation, concat(toString(rows), '/', hash_of_uncompressed_files, uncompressed_hash_of_compressed_files) AS checksum
		FROM (SELECT database, table, name, partition_id, min_block_number, max_block_number, level, rows, active, data_version, hash_of_uncompressed_files,
			uncompressed_hash_of_compressed_files FROM system.parts WHERE rows > 0 AND ` + where + `)`})
	if err != nil {
		return err
	}
	for _, row := range parts {
		held := of(row.owned)
		held.Parts = append(held.Parts, row.Part)
	}
	detached, err := live.Rows[struct {
		owned
		DetachedPart
	}](ctx, server, live.Query{Text: owner + `name, ifNull(reason, 'unknown') AS reason, path AS folder, ifNull(partition_id, '') AS partition,
		ifNull(min_block_number, 0) AS min, ifNull(max_block_number, 0) AS max, ifNull(level, 0) AS level FROM system.detached_parts WHERE ` + where})
	for _, row := range detached {
		held := of(row.owned)
		held.Detached = append(held.Detached, row.DetachedPart)
	}
	return err
}
