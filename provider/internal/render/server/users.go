package server

import (
	"maps"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/contract"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// lockedHash is a hash that no password matches.
var lockedHash = strings.Repeat("0", 64)

func locked(*spec.Account) string { return lockedHash }

// access is who may log in, and with what limits: three sections of paths, as the installation holds them.
type access struct{ users, profiles, quotas kube.Tree }

// AccountInputs decide what a server knows of a user, its password aside.
func AccountInputs(a *spec.Account) []rule.Path {
	return a.Reads("networksIp", "database", "profile", "settings", "quota", "grants", "roles", "rowFilters", "passwordSecretRef")
}

func accessInputs(c *spec.Cluster) []rule.Path {
	reads := []rule.Path{"admin.enabled", "roles", "profiles", "quotas", "databases", "version", "rollbackTo", "storage.mode", overriddenConfig}
	reads = slices.Concat(reads, spec.TableScrapeInputs, spec.EngineInputs)
	for _, a := range c.Accounts() {
		reads = append(reads, AccountInputs(a)...)
	}
	return reads
}

// declaredAccess is what the inputs ask for.
func declaredAccess(c *spec.Cluster, hash func(*spec.Account) string) access {
	all := access{kube.Tree{}, kube.Tree{}, kube.Tree{}}
	for name, profile := range c.Profiles {
		// This entry makes the profile exist even if it has no settings.
		all.profiles[name] = ""
		addSection(all.profiles, name, profile)
	}
	for name, quota := range c.Quotas {
		addSection(all.quotas, name, quota)
	}
	if c.Storage.InBucket() && c.Profiles["default"][cacheOnWrite] == nil {
		addSection(all.profiles, "default", spec.Settings{cacheOnWrite: "1"})
	}
	if c.RollbackTo != "" {
		addSection(all.profiles, "default", spec.Settings{spec.Compatibility: string(c.RollbackTo)})
	}
	target := contract.TargetOf(c)
	for _, a := range c.Accounts() {
		settings := spec.Settings{}
		if a.Name == spec.AdminUser {
			all.addAdminRights(c, a.Name)
			maps.Copy(settings, useServerCredentials(c))
		} else {
			all.users[a.Name+"/grants/query"] = grantsOf(a, c.Version)
		}
		all.add(target, a, hash(a), settings)
	}
	overridden := spec.As[struct {
		Spec struct {
			Configuration struct{ Users, Profiles, Quotas kube.Tree }
		}
	}](c.Overrides.Installation).Spec.Configuration
	return access{kube.Merge(all.users, overridden.Users), kube.Merge(all.profiles, overridden.Profiles), kube.Merge(all.quotas, overridden.Quotas)}
}

// Compatibility is the value of that setting in the profile default, from rollbackTo, profiles or overrides. It is empty if there is none.
func Compatibility(c *spec.Cluster) string {
	value, _ := declaredAccess(c, locked).profiles[CompatibilityPath].(string)
	return value
}

// CompatibilityPath is the key of the setting compatibility among the profiles of an installation.
const CompatibilityPath = "default/" + spec.Compatibility

// The disk's cache_on_write_operations does nothing unless this profile setting is on too.
const cacheOnWrite = "enable_filesystem_cache_on_write_operations"

// add declares a user, apart from its grants. The user's own settings override those in the argument settings.
func (all access) add(t contract.Target, a *spec.Account, hash string, settings spec.Settings) {
	user := spec.Settings{"password_sha256_hex": hash}
	if maps.Copy(settings, a.Settings); a.Profile != "" {
		user["profile"] = a.Profile
	}
	if len(settings.Names()) > 0 {
		settings[spec.ParentProfile], user["profile"] = user["profile"], names.SettingsProfile(a.Name)
		addSection(all.profiles, names.SettingsProfile(a.Name), settings)
	}
	if a.Quota != "" {
		user["quota"] = a.Quota
	}
	// Set default_database only if the cluster creates that database. A user whose default database is missing cannot
	// log in, not even to create it.
	if slices.Contains(t.Databases, a.Database) {
		user["default_database"] = a.Database
	}
	addSection(all.users, a.Name, user)
	all.users[a.Name+"/networks/ip"] = a.NetworksIP
}

func addSection(section kube.Tree, name string, settings spec.Settings) {
	for setting, text := range settings.Texts() {
		delete(section, name)
		section[name+"/"+setting] = text
	}
}

// addAdminRights gives every right, but for the engines that the cluster withholds. Only a list of grants can leave any out.
func (all access) addAdminRights(c *spec.Cluster, name string) {
	if !c.WithholdsUnreplicatedEngines() {
		addRights(all.users, name)
		return
	}
	all.users[name+"/grants/query"] = withEngines([]string{"GRANT ALL ON *.* WITH GRANT OPTION"}, c.Version)
}

func addRights(users kube.Tree, name string) {
	for _, right := range []string{"access_management", "named_collection_control", "show_named_collections_secrets"} {
		users[name+"/"+right] = "1"
	}
}

// useServerCredentials returns the setting that lets a statement use the server's IAM role, or nil. ClickHouse needs it from 26.7 on, and
// earlier versions do not start with it.
func useServerCredentials(c *spec.Cluster) spec.Settings {
	if !c.UsesRole() || c.Backup == nil && c.Restore == nil || c.Version.Series().Before(spec.Series{Major: 26, Minor: 7}) {
		return nil
	}
	return spec.Settings{"s3_allow_server_credentials_in_user_queries": "1"}
}

// installedAccess adds the users that every cluster has. It holds hashes, never a password.
func installedAccess(c *spec.Cluster) access {
	return withOwnUsers(c, kube.JobsHash, kube.MetricsHash, kube.UsersDigest, declaredAccess(c, func(a *spec.Account) string {
		if a.Kind == spec.MountedPassword {
			return lockedHash
		}
		return kube.HashOf(a)
	}))
}

// LockedUsers is the file that the operator makes of installedAccess, with no password that works.
func LockedUsers(c *spec.Cluster) string {
	return withOwnUsers(c, lockedHash, lockedHash, "", declaredAccess(c, locked)).file()
}

func withOwnUsers(c *spec.Cluster, jobsHash, metricsHash, digest string, all access) access {
	// Lock the user default, because the operator always lets it in from the servers' addresses.
	all.users[spec.DefaultUser+"/password_sha256_hex"] = lockedHash

	all.addJobsUser(c, jobsHash, digest)
	// This goes in the profile default, because the operator needs it as well as the Jobs, to create the database on a new host.
	if c.Version.Series().Major < 25 && c.HasReplicatedDatabase() {
		addSection(all.profiles, "default", spec.Settings{"allow_experimental_database_replicated": "1"})
	}
	if c.ScrapesTables() {
		all.addMetricsUser(metricsHash)
	}
	return all
}

// addMetricsUser declares the user as which Prometheus lists tables. It can read no rows of a user's table.
func (all access) addMetricsUser(hash string) {
	addSection(all.users, spec.MetricsUser, spec.Settings{"password_sha256_hex": hash, "profile": spec.MetricsUser})
	all.users[spec.MetricsUser+"/networks/ip"] = kube.List{"::/0"}
	all.users[spec.MetricsUser+"/grants/query"] = []string{"GRANT SHOW DATABASES, SHOW TABLES ON *.*", "GRANT SELECT ON system.macros"}
	// Prometheus gives up after 10 seconds by default. With sequential consistency, counting a table's rows would ask Keeper.
	addSection(all.profiles, spec.MetricsUser, spec.Settings{
		"readonly": "1", "log_queries": "0", "max_execution_time": "10", "select_sequential_consistency": "0",
	})
}

// UsersConfig is a digest of all that the operator puts in users.d, with placeholders not yet filled in.
func UsersConfig(c *spec.Cluster) rule.Derived[string] {
	files := ConfigOf(c).Files
	maps.DeleteFunc(files, func(name, _ string) bool { return !strings.HasPrefix(name, spec.UsersFolder) })
	all := installedAccess(c)
	return rule.Derive(kube.Sum(all.users, all.profiles, all.quotas, files), slices.Concat(accessInputs(c), spec.KeeperInputs, []rule.Path{"files", "replicateSqlUsers"})...)
}
