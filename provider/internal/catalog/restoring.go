package catalog

import (
	"context"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// RestoreTag starts the id of each RESTORE that the plugin has a server run.
const RestoreTag = "pulumi-restore-"

// RestorePrefix starts the name that a table has while it is being restored.
const RestorePrefix = "pulumi_restore_"

// Restoring is what a restore needs to know of one host.
type Restoring struct {
	Version string
	Now     int64
	Macros  map[string]string
	// IsBusy is set while a RESTORE runs, or a statement with Tag.
	IsBusy bool
	// Failures has the error of each RESTORE with RestoreTag that has failed, by its id.
	Failures map[string]string
	// Directory is the user directory for the row policies that this package creates. Policies names all row policies of the host.
	Directory string
	Policies  []Policy
	// Entities are its users, roles and settings profiles, each as in "USER name".
	Entities []string
	Permits  map[string]string
	// Tables also has the databases, with no Name.
	Tables map[Table]*Standing
}

// Standing is a table or a database as a restore finds it.
type Standing struct {
	Table
	UUID, Engine, EngineFull, Comment string
	// Path is its place in Keeper, and Replica this host's name there.
	Path, Replica string
	// Rows is nil if the server does not count the table's rows. MayHaveRows is then a guess from its size and its files.
	Rows        *int64
	MayHaveRows bool
	Version     int64
}

// ReadRestoring takes a fixed number of queries, and one for each table that is being restored and has no parts.
// It takes the permits from an earlier answer, if there is one.
func ReadRestoring(ctx context.Context, host live.SQL, earlier *Restoring) (*Restoring, error) {
	h, err := live.Row[*Restoring](ctx, host, live.Query{Params: map[string]string{"tag": Tag, "restores": RestoreTag, "directory": server.OwnDirectory}, Text: `
		SELECT version() AS version, toUnixTimestamp(now()) AS now, (SELECT mapFromArrays(groupArray(macro), groupArray(substitution)) FROM system.macros) AS macros,
			toBool((SELECT count() FROM system.processes WHERE startsWith(query_id, {tag:String})) + (SELECT count() FROM system.backups WHERE status = 'RESTORING') > 0) AS isBusy,
			(SELECT mapFromArrays(groupArray(id), groupArray(error)) FROM system.backups WHERE startsWith(id, {restores:String}) AND error != '') AS failures,
			if((SELECT count() FROM system.user_directories WHERE name = {directory:String}) > 0, {directory:String}, 'local_directory') AS directory,
			(SELECT CAST(arrayZip(groupArray(database), groupArray(table), groupArray(short_name)), 'Array(Tuple(database String, name String, shortName String))') FROM system.row_policies) AS policies,
			(SELECT groupArray(entity) FROM (SELECT concat('USER ', name) AS entity FROM system.users UNION ALL SELECT concat('ROLE ', name) FROM system.roles
				UNION ALL SELECT concat('SETTINGS PROFILE ', name) FROM system.settings_profiles)) AS entities`})
	if err != nil {
		return nil, err
	}
	if earlier != nil {
		h.Permits = earlier.Permits
	}
	if h.IsBusy {
		return h, nil
	}
	if h.Permits == nil {
		if h.Permits, err = readPermits(ctx, host); err != nil {
			return nil, err
		}
	}
	tables, err := live.Rows[*Standing](ctx, host, live.Query{Text: `
		SELECT tables.database AS database, name, toString(uuid) AS uuid, engine, engine_full AS engineFull, comment, zookeeper_path AS path, replica_name AS replica,
			total_rows AS rows, toBool(engine != 'Dictionary' AND coalesce(total_rows, total_bytes, notEmpty(data_paths)) > 0) AS mayHaveRows, metadata_version AS version
		FROM (SELECT database, name, uuid, engine, engine_full, comment, total_rows, total_bytes, data_paths, metadata_version FROM system.tables WHERE database IN ` + ownDatabases + `) AS tables
		LEFT JOIN (SELECT database, table, zookeeper_path, replica_name FROM system.replicas) AS replicas ON replicas.database = tables.database AND table = name
		UNION ALL
		SELECT name, '', toString(uuid), engine, engine_full, '', '', '', NULL, false, 0 FROM system.databases`})
	if err != nil {
		return nil, err
	}
	h.Tables = map[Table]*Standing{}
	for _, t := range tables {
		h.Tables[t.Table] = t
		if strings.HasPrefix(t.Name, RestorePrefix) && slices.Contains(countedByReading, t.Engine) {
			counted, err := live.Row[struct{ Rows int64 }](ctx, host, live.Query{
				Text: "SELECT count() AS rows FROM " + t.Quoted(), IsLong: true, Settings: map[string]string{"engine_file_empty_if_not_exists": "1", "use_cache_for_count_from_files": "0"},
			})
			if t.Rows = &counted.Rows; err != nil {
				return nil, err
			}
		}
	}
	return h, nil
}

// countedByReading are the engines for which system.tables has no row count, or only an estimate.
var countedByReading = []string{"Log", "TinyLog", "StripeLog", "File", "EmbeddedRocksDB", "KeeperMap"}

// Record returns the comment of a view in spec.OwnDatabase, and whether the host has that view.
func (h *Restoring) Record(name string) (string, bool) {
	if view := h.Tables[Table{spec.OwnDatabase, name}]; view != nil {
		return view.Comment, true
	}
	return "", false
}
