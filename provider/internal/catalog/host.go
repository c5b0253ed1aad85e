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

// ReadLoaded has the server reload first. It shows the new macros even if the rest of a reload has failed, and asking for one brings that error out.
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

// ReloadUsers spares the two seconds that a server may take to notice a new file.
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

// ReadUserMark returns the text that ends in the revision of a ClickHouseUser. It is empty if the server does not have that user.
// The plugin cannot log in as the user instead, as its networks may shut the plugin out.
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

// A server that cannot reach Keeper or a peer may try for minutes.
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

// ReadLogTables has a server write its system logs first, as only then does it rename a table whose definition has changed.
// It lists those that can be altered.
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

// ReadVitals asks for no column that would send the server to Keeper. A read-only table reports its delay since 1970, so it is left out of that.
func ReadVitals(ctx context.Context, server live.SQL) (Vitals, error) {
	return live.Row[Vitals](ctx, server, live.Query{Text: `
		SELECT version() AS version, maxIf(absolute_delay, NOT is_readonly) AS lag, minIf(concat(database, '.', table), is_readonly) AS readOnly,
			ifNull((SELECT intDivOrZero(100 * (total_space - free_space), total_space) FROM system.disks WHERE name = 'default'), 0) AS diskUsedPercent
		FROM system.replicas`})
}
