package catalog

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// VolumeState says whether a host belongs behind the Service. It is a file on the volume, which the readiness probe reads.
type VolumeState string

// docs/internals.md says what each means.
const (
	Whole    VolumeState = "whole"
	New      VolumeState = "new"
	Removed  VolumeState = "removed"
	Returned VolumeState = "returned"
)

// Tag starts the id of each statement that changes tables, so that an update finds those of one that was killed.
const Tag = "pulumi-change-"

// NotesTable stores the definitions of the tables that a host has dropped and must create again, so that a
// killed update does not lose them.
var NotesTable = Table{spec.WorkDatabase, "definitions"}

// Holdings is one host's databases and tables, and the state of their replicas in Keeper.
type Holdings struct {
	State VolumeState
	// Volume is an id that the server makes up when it first starts on a volume.
	Volume string
	// Now is the host's clock, in seconds.
	Now    int64
	Macros map[string]string
	// Peers are the hosts that its configuration lists.
	Peers []string
	// IsBusy is set while a statement with Tag runs.
	IsBusy bool
	// Directory is the user directory in which the host stores the row policies that this package creates.
	Directory string
	HasAdmin  bool
	IsFull    bool
	// TreeMadeAt is when the node /clickhouse was created, which distinguishes a new Keeper from a lost one. It is read
	// only if the host has an orphan.
	TreeMadeAt int64
	// IsStale is set if the server must restart, for one of two reasons. If its position in the ON CLUSTER queue is ahead of
	// Keeper's, it ignores new statements. If it has dropped a table that it will create again, its caches would mistake the new
	// parts for the old ones of the same names.
	IsStale bool

	Databases, Tables []*Held

	// The remaining fields are read only with Sight.IsClose.

	IsClose bool
	// Noted is the content of NotesTable.
	Functions, Noted []*Held
	// Writes are the clients' writes that are running now. Unheard are recent asynchronous inserts whose
	// client did not wait for the outcome.
	Writes, Unheard []Write
	// Permits are the settings under which the server accepts any existing definition again, even a deprecated or experimental one.
	Permits map[string]string
}

// Sight says how much ReadHoldings reads from a host.
type Sight struct {
	HasKeeper bool
	// IsClose adds definitions and parts.
	IsClose bool
	// FindsUnheard adds Holdings.Unheard.
	FindsUnheard bool
	// Only limits the reading to these tables, their inner tables, and the tables in spec.AsideDatabase.
	Only []Table
}

// In hostQuery, a state file with any other content counts as new. It may have been cut off as it was written, and new is always safe.
const hostQuery = `
	SELECT if((trimBoth(replaceAll(file('.pulumi/state.txt', 'whole'), '\n', '')) AS written) IN ('whole', 'removed', 'returned'), written, 'new') AS state,
		left(toString(serverUUID()), 8) AS volume, toUnixTimestamp(now()) AS now,
		(SELECT mapFromArrays(groupArray(macro), groupArray(substitution)) FROM system.macros) AS macros,
		(SELECT groupUniqArray(splitByChar('.', host_name)[1]) FROM system.clusters WHERE {peers:Bool} AND NOT startsWith(cluster, 'all-') AND database_replica_name = '') AS peers,
		toBool((SELECT count() FROM system.processes WHERE startsWith(query_id, {tag:String})) > 0) AS isBusy,
		if((SELECT count() FROM system.user_directories WHERE name = {directory:String}) > 0, {directory:String}, 'local_directory') AS directory,
		toBool((SELECT count() FROM system.users WHERE name = 'admin') > 0) AS hasAdmin,
		toBool((SELECT count() FROM system.disks WHERE name = 'default' AND free_space < total_space / 1000) > 0) AS isFull,
		(SELECT sum(value) FROM system.metrics WHERE metric = 'MaxDDLEntryID') AS lastDDL,
		toBool((SELECT count() FROM system.asynchronous_loader WHERE status = 'PENDING') > 0) AS isLoading`

// InFull are the settings that make a server print a definition with its secrets and its UUID, so that another host can run it.
var InFull = map[string]string{"format_display_secrets_in_show_and_select": "1", "show_table_uuid_in_table_create_query_if_not_nil": "1"}

// ReadHoldings takes a fixed number of queries, however many tables there are.
func ReadHoldings(ctx context.Context, host live.SQL, sight Sight) (*Holdings, error) {
	found, err := live.Row[struct {
		Holdings
		IsLoading bool
		LastDDL   int64
	}](ctx, host, live.Query{Text: hostQuery, Params: map[string]string{
		"tag": Tag, "directory": server.OwnDirectory, "peers": map[bool]string{true: "true", false: "false"}[sight.IsClose && sight.Only == nil],
	}})
	if err != nil {
		return nil, err
	}
	if found.IsLoading {
		return nil, errors.New("its tables are starting")
	}
	h := &found.Holdings
	if h.Databases, err = live.Rows[*Held](ctx, host, live.Query{Settings: InFull, Text: `SELECT name AS database, toString(uuid) AS uuid, engine, engine_full AS engineFull
		FROM system.databases WHERE lower(name) NOT IN ('system', 'information_schema') ORDER BY name`}); err != nil {
		return nil, err
	}
	if err := h.readTables(ctx, host, sight); err != nil {
		return nil, err
	}
	if sight.HasKeeper && sight.Only == nil && found.LastDDL > 0 {
		if h.IsStale, err = isPastTheQueue(ctx, host, h.Macros["installation"], found.LastDDL); err != nil {
			return nil, err
		}
	}
	if err := h.askKeeper(ctx, host, sight); err != nil || !sight.IsClose {
		return h, err
	}
	return h, h.lookClosely(ctx, host, sight)
}

func among(tables []Table, nameColumn string) string {
	if tables == nil {
		return "database != 'system'"
	}
	var databases, names []string
	for _, table := range tables {
		databases, names = append(databases, table.Database), append(names, table.Name)
	}
	return "(database IN " + live.Literals(slices.Compact(databases)) + " AND " + nameColumn + " IN " + live.Literals(names) + ")"
}

func (h *Holdings) readTables(ctx context.Context, host live.SQL, sight Sight) (err error) {
	columns := `database, name, toString(t.uuid) AS uuid, engine, extract(create_table_query, {fence:String}) AS fence,
		toBool(engine IN ('Log', 'TinyLog', 'StripeLog', 'Set', 'Join', 'Memory', 'EmbeddedRocksDB', 'File', 'Buffer') AND coalesce(total_rows, total_bytes, 1) > 0
			OR (engine LIKE '%Log' OR engine = 'Distributed') AND ifNull(total_bytes, 0) > 0) AS hasRows`
	if sight.IsClose {
		columns += `, engine_full AS engineFull, create_table_query AS definition, comment, concat('pulumi_convert_', hex(sipHash128(name))) AS spareName,
			toUnixTimestamp(metadata_modification_time) AS changedAt,
			CAST(arrayZip(dependencies_database, dependencies_table), 'Array(Tuple(database String, name String))') AS views`
	}
	read := func(only []Table) error {
		tables, err := live.Rows[*Held](ctx, host, live.Query{
			Text:   "SELECT " + columns + " FROM system.tables AS t WHERE database IN " + ownDatabases + " AND " + among(only, "name") + " ORDER BY database, name",
			Params: map[string]string{"fence": fencePattern}, Settings: InFull,
		})
		h.Tables = append(h.Tables, slices.DeleteFunc(tables, func(t *Held) bool { return only != nil && !slices.Contains(only, t.Table) })...)
		return err
	}
	if err := read(sight.Only); err != nil || sight.Only == nil {
		return err
	}
	var more []Table
	if slices.ContainsFunc(h.Databases, func(database *Held) bool { return database.Database == spec.AsideDatabase }) {
		if more, err = live.Rows[Table](ctx, host, live.Query{Text: "SELECT database, name FROM system.tables WHERE database = " + live.Literal(spec.AsideDatabase)}); err != nil {
			return err
		}
	}
	for _, table := range h.Tables {
		if table.IsView() {
			more = append(more, table.Inner())
		}
	}
	if len(more) == 0 {
		return nil
	}
	return read(more)
}

func (h *Holdings) byName() map[Table]*Held {
	tables := map[Table]*Held{}
	for _, table := range h.Tables {
		tables[table.Table] = table
	}
	return tables
}

// where selects the rows of a system table that are about the tables which were looked at.
func (h *Holdings) where(sight Sight) string {
	if sight.Only == nil {
		return among(nil, "")
	}
	return among(slices.Concat(sight.Only, slices.Collect(maps.Keys(h.byName()))), "table")
}

// askKeeper reads the replica records of the host's tables and databases. It fails if Keeper is unreachable, so a replica counts as an
// orphan only if Keeper itself has no record of it.
func (h *Holdings) askKeeper(ctx context.Context, host live.SQL, sight Sight) error {
	var doubtful []*Held
	if slices.ContainsFunc(h.Tables, func(t *Held) bool { return t.HasParts() && !t.IsPlain() }) {
		replicas, err := live.Rows[struct {
			Held
			IsElsewhere bool
		}](ctx, host, live.Query{Text: `SELECT database, table AS name, zookeeper_path AS path, replica_name AS replica, toBool(is_readonly) AS isReadOnly,
			mapKeys(replica_is_active) AS members, toBool(zookeeper_name != 'default') AS isElsewhere FROM system.replicas WHERE ` + h.where(sight)})
		if err != nil {
			return err
		}
		tables := h.byName()
		for _, replica := range replicas {
			table := tables[replica.Table]
			if table == nil {
				continue
			}
			table.Path, table.Replica, table.Members, table.IsReadOnly = replica.Path, replica.Replica, replica.Members, replica.IsReadOnly
			if table.IsOrphan() && (replica.IsElsewhere || !sight.HasKeeper) {
				// The table is in an auxiliary Keeper, or the cluster has none. Its record cannot be checked,
				// so do not treat it as an orphan.
				table.Members = []string{table.Replica}
			} else if table.IsOrphan() {
				doubtful = append(doubtful, table)
			}
		}
	}
	for _, database := range h.Databases {
		if path, replica := database.PlaceOn(h.Macros); path != "" && sight.HasKeeper {
			database.Path, database.Replica, doubtful = path, replica, append(doubtful, database)
		}
	}
	var paths []string
	for _, held := range doubtful {
		if paths = append(paths, held.Path+"/replicas"); held.Name == "" && sight.IsClose && sight.Only == nil {
			paths = append(paths, held.Path+"/metadata")
		}
	}
	nodes, err := ReadNodes(ctx, host, paths)
	for _, held := range doubtful {
		held.Members = nodes[held.Path+"/replicas"]
		for _, node := range nodes[held.Path+"/metadata"] {
			held.Recorded = append(held.Recorded, tableOfNode(node))
		}
	}
	if err != nil || !slices.ContainsFunc(doubtful, (*Held).IsOrphan) {
		return err
	}
	tree, err := live.Row[struct{ MadeAt int64 }](ctx, host, live.Query{
		Text: "SELECT maxIf(toUnixTimestamp(ctime), name = 'clickhouse') AS madeAt FROM system.zookeeper WHERE path = '/'",
	})
	h.TreeMadeAt = tree.MadeAt
	return err
}

// tableOfNode returns the table name for a node in Keeper, where names are escaped as file names are.
func tableOfNode(node string) string {
	name, _ := url.PathUnescape(node)
	return name
}

func (h *Holdings) lookClosely(ctx context.Context, host live.SQL, sight Sight) (err error) {
	h.IsClose = true
	// Read the running writes before the parts. An insert that ends in between then shows in at least one of the two.
	if h.Writes, err = readWrites(ctx, host); err != nil {
		return err
	}
	tables := h.byName()
	if err := readContents(ctx, host, tables, h.where(sight)); err != nil {
		return err
	}
	if h.Permits, err = readPermits(ctx, host); err != nil || sight.Only != nil {
		return err
	}
	if h.Functions, err = live.Rows[*Held](ctx, host, live.Query{
		Text: "SELECT name, create_query AS definition FROM system.functions WHERE create_query != '' ORDER BY name",
	}); err != nil {
		return err
	}
	if tables[NotesTable] != nil {
		if h.Noted, err = live.Rows[*Held](ctx, host, live.Query{
			Text: "SELECT database, name, uuid, engine, engineFull, definition FROM " + NotesTable.String() + " ORDER BY at DESC LIMIT 1 BY database, name",
		}); err != nil {
			return err
		}
		noted, err := live.Row[struct{ IsRecent bool }](ctx, host, live.Query{Text: "SELECT toBool(max(at) >= now64(6) - toIntervalSecond(uptime())) AS isRecent FROM " + NotesTable.String()})
		if h.IsStale = h.IsStale || noted.IsRecent; err != nil {
			return err
		}
	}
	if slices.ContainsFunc(h.Tables, func(t *Held) bool { _, replaces := t.Refreshes(); return replaces }) {
		views, err := live.Rows[Held](ctx, host, live.Query{Text: `SELECT database, view AS name, extract(exception, 'Code: \\d+') AS refreshError,
			toBool(startsWith(status, 'Running') OR status = 'Scheduling' OR status = 'Scheduled' AND ifNull(next_refresh_time <= now(), 0)) AS isRefreshing FROM system.view_refreshes`})
		if err != nil {
			return err
		}
		for _, view := range views {
			if table := tables[view.Table]; table != nil {
				table.IsRefreshing, table.RefreshError = view.IsRefreshing, view.RefreshError
			}
		}
	}
	if sight.FindsUnheard {
		h.Unheard, err = readUnheard(ctx, host)
	}
	return err
}

// readPermits returns Holdings.Permits. It lists only settings that this version has, because the server refuses unknown ones. Most allow a
// kind of table that is off by default, which is safe for a table that already exists. The rest keep a definition from being rewritten, or
// lift a limit on what we drop or move.
func readPermits(ctx context.Context, host live.SQL) (map[string]string, error) {
	row, err := live.Row[struct{ Permits map[string]string }](ctx, host, live.Query{Text: `
		WITH map('data_type_default_nullable', '0', 'flatten_nested', '0', 'max_query_size', '16777216', 'alter_sync', '1', 'max_parts_to_move', '0',
			'max_table_size_to_drop', '0', 'max_partition_size_to_drop', '0', 'check_table_dependencies', '0', 'check_referential_table_dependencies', '0',
			'database_replicated_allow_explicit_uuid', '1', 'database_replicated_allow_replicated_engine_arguments', '1',
			'distributed_ddl_output_mode', 'none_only_active', 'distributed_ddl_task_timeout', '90') AS fixed
		SELECT mapFromArrays(groupArray(name), groupArray(if(mapContains(fixed, name), fixed[name], '1'))) AS permits FROM system.settings
		WHERE mapContains(fixed, name) OR type = 'Bool' AND NOT is_obsolete AND NOT readonly AND NOT match(name, 'analyzer|parallel|dialect|dedup')
			AND match(name, '^allow_(suspicious|deprecated|experimental|nonconst)_|^enable_.*(codecs?|_type|_index)$|^allow_(materialized_view_with_bad_select|dimensions_outside_sorting_key)$')`})
	return row.Permits, err
}
