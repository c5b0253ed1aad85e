package catalog

import (
	"context"
	"strconv"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
)

// Replica is a replicated table of one host.
type Replica struct {
	Table
	Path string
	// IsWritten is set if it has got a part lately.
	IsWritten bool
	// View is the materialized view whose rows it holds, if it is an inner table.
	View string
}

// Stores says whether it holds the rows of a table or view.
func (r Replica) Stores(t Table) bool {
	return r.Database == t.Database && (r.Name == t.Name || r.View == t.Name)
}

// ReadReplicas lists the replicated tables, and says which have got a part in the last seconds. It asks Keeper nothing.
func ReadReplicas(ctx context.Context, host live.SQL, seconds int64) ([]Replica, error) {
	return live.Rows[Replica](ctx, host, live.Query{Params: map[string]string{"seconds": strconv.FormatInt(seconds, 10)}, Text: `
		SELECT database, table AS name, zookeeper_path AS path,
			toBool((database, table) IN (SELECT database, table FROM system.parts WHERE modification_time >= now() - {seconds:UInt32})) AS isWritten,
			(SELECT mapFromArrays(groupArray(concat('.inner_id.', toString(uuid))), groupArray(name)) FROM system.tables
				WHERE database IN (SELECT database FROM system.replicas) AND engine = 'MaterializedView')[table] AS view
		FROM system.replicas`})
}

// Mutation names one mutation on one host.
type Mutation struct {
	Host  string `json:"host"`
	Table string `json:"table"`
	ID    string `json:"id"`
}

// Alters is what one host is doing to a table.
type Alters struct {
	// Queued counts the changes of its definition that other replicas have made, and this one has not.
	Queued    int
	Mutations []MutationState
}

// MutationState is a row of system.mutations.
type MutationState struct {
	Table, ID, Failure string
	IsDone, IsRecent   bool
}

// ReadAlters reads a table's queued ALTERs and its mutations. A mutation counts as recent if it is at most seconds old. For a materialized
// view, it reads those of the inner table.
func ReadAlters(ctx context.Context, host live.SQL, t Table, seconds int64) (Alters, error) {
	const ofTable = `database = {db:String} AND table IN (SELECT arrayJoin([name, concat('.inner_id.', toString(uuid))]) FROM system.tables WHERE database = {db:String} AND name = {name:String})`
	return live.Row[Alters](ctx, host, live.Query{Params: map[string]string{"db": t.Database, "name": t.Name, "seconds": strconv.FormatInt(seconds, 10)}, Text: `
		SELECT (SELECT count() FROM system.replication_queue WHERE ` + ofTable + ` AND type = 'ALTER_METADATA') AS queued,
			CAST(groupArray((table, mutation_id, latest_fail_reason, is_done, create_time >= now() - {seconds:UInt32})),
				'Array(Tuple(table String, id String, failure String, isDone Bool, isRecent Bool))') AS mutations
		FROM system.mutations WHERE ` + ofTable})
}
