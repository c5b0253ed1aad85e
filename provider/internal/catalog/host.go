package catalog

import (
	"context"
	"time"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Loaded tells which revision a server has in effect.
type Loaded struct {
	Version string
	// Users and Config are the digests of users.d and config.d. StartedWith is the pod digest of the files that the process started with.
	Users, Config, StartedWith string
}

// ReadLoaded reloads the configuration, and then reads the digests. A server shows the new macros even if the rest of a background reload
// has failed, so an explicit reload is needed to get that error.
func ReadLoaded(ctx context.Context, server live.SQL) (Loaded, error) {
	if err := server.Exec(ctx, live.Query{Text: "SYSTEM RELOAD CONFIG"}); err != nil {
		return Loaded{}, err
	}
	return live.Row[Loaded](ctx, server, live.Query{
		Text: `SELECT version() AS version, toString(getSetting('log_comment')) AS users,
			anyIf(substitution, macro = {config:String}) AS config, anyIf(substitution, macro = {started:String}) AS startedWith FROM system.macros`,
		Params: map[string]string{"config": spec.ConfigurationMacro, "started": spec.StartedWithMacro},
	})
}

// ReloadUsers makes a server reload its users now. It would otherwise take up to two seconds to notice a new file.
func ReloadUsers(ctx context.Context, server live.SQL) error {
	return server.Exec(ctx, live.Query{Text: "SYSTEM RELOAD USERS"})
}

// ReadUsersDigest tells which revision of the cluster's own users a server has.
func ReadUsersDigest(ctx context.Context, server live.SQL) (string, error) {
	if err := ReloadUsers(ctx, server); err != nil {
		return "", err
	}
	row, err := live.Row[struct{ Digest string }](ctx, server, live.Query{Text: "SELECT toString(getSetting('log_comment')) AS digest"})
	return row.Digest, err
}

// ReadUserMark returns the marker that a ClickHouseUser's file stores in an unused settings profile. It ends with the user's
// revision, and is empty if the server does not have the user. The plugin cannot test by logging in as the user, whose
// networksIp may shut the plugin out.
func ReadUserMark(ctx context.Context, server live.SQL, user string) (string, error) {
	if err := ReloadUsers(ctx, server); err != nil {
		return "", err
	}
	row, err := live.Row[struct{ Mark string }](ctx, server, live.Query{
		Text:   "SELECT max(ifNull(value, '')) AS mark FROM system.settings_profile_elements WHERE profile_name = {name:String}",
		Params: map[string]string{"name": names.OwnerProfile(user)},
	})
	return row.Mark, err
}

// contactLimit is the timeout of a query that contacts Keeper or a peer. A server that cannot reach them may otherwise try for minutes.
const contactLimit = 15 * time.Second

// ReachKeeper fails unless the server can read from Keeper.
func ReachKeeper(ctx context.Context, server live.SQL) error {
	ctx, cancel := context.WithTimeout(ctx, contactLimit)
	defer cancel()
	_, err := live.Row[struct{}](ctx, server, live.Query{
		Text: "SELECT count() FROM system.zookeeper WHERE path = '/'", Settings: map[string]string{"insert_keeper_max_retries": "0"},
	})
	return err
}

// CountPeers is the number of hosts that the server can query, itself among them.
func CountPeers(ctx context.Context, server live.SQL, cluster string) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, contactLimit)
	defer cancel()
	row, err := live.Row[struct{ Hosts int }](ctx, server, live.Query{
		Text:   "SELECT count() AS hosts FROM clusterAllReplicas({cluster:String}, system.one)",
		Params: map[string]string{"cluster": cluster}, Settings: map[string]string{"skip_unavailable_shards": "0"},
	})
	return row.Hosts, err
}

// ReadLogTables lists the system log tables that can be altered. It flushes the logs first, because only then does a server rename a log
// table whose definition has changed.
func ReadLogTables(ctx context.Context, server live.SQL) ([]string, error) {
	if err := server.Exec(ctx, live.Query{Text: "SYSTEM FLUSH LOGS"}); err != nil {
		return nil, err
	}
	row, err := live.Row[struct{ Tables []string }](ctx, server, live.Query{Text: `SELECT arraySort(groupArray(name)) AS tables FROM system.tables
		WHERE database = 'system' AND engine = 'MergeTree' AND storage_policy NOT IN (SELECT policy_name FROM system.storage_policies
			ARRAY JOIN disks AS disk WHERE disk IN (SELECT name FROM system.disks WHERE toString(metadata_type) LIKE 'Plain%'))`})
	return row.Tables, err
}

// Vitals is how a server is doing.
type Vitals struct {
	Version string
	// Lag is how many seconds its most delayed replicated table is behind.
	Lag             int
	DiskUsedPercent int
	// ReadOnly names one replicated table that takes no writes. It is empty if there is none.
	ReadOnly string
}

// ReadVitals reads no column that would make the server contact Keeper. Read-only tables are left out of Lag, because they report
// their delay as the time since 1970.
func ReadVitals(ctx context.Context, server live.SQL) (Vitals, error) {
	return live.Row[Vitals](ctx, server, live.Query{Text: `
		SELECT version() AS version, maxIf(absolute_delay, NOT is_readonly) AS lag, minIf(concat(database, '.', table), is_readonly) AS readOnly,
			ifNull((SELECT intDivOrZero(100 * (total_space - free_space), total_space) FROM system.disks WHERE name = 'default'), 0) AS diskUsedPercent
		FROM system.replicas`})
}
