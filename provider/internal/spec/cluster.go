// Package spec declares each input once, with its description, default and rules.
//
// A default given to SetDefault is applied before the user's values are read, so a block that has one is never nil.
package spec

import (
	"regexp"
	"slices"
	"time"

	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// Cluster is the inputs of ClickHouseCluster.
type Cluster struct {
	Installation

	Version                 Version                    `pulumi:"version"`
	RollbackTo              Version                    `pulumi:"rollbackTo,optional"`
	Image                   *Image                     `pulumi:"image,optional"`
	ClusterName             string                     `pulumi:"clusterName,optional"`
	Shards                  int                        `pulumi:"shards,optional" input:"known"`
	Replicas                int                        `pulumi:"replicas,optional" input:"known"`
	Zones                   []string                   `pulumi:"zones,optional"`
	Keeper                  *Keeper                    `pulumi:"keeper,optional"`
	Storage                 Storage                    `pulumi:"storage"`
	ObjectStore             *ObjectStore               `pulumi:"objectStore,optional"`
	Backup                  *Backup                    `pulumi:"backup,optional" input:"known"`
	Restore                 *Restore                   `pulumi:"restore,optional" input:"known"`
	PodResources            *Resources                 `pulumi:"podResources,optional"`
	Admin                   *Admin                     `pulumi:"admin,optional"`
	Users                   []User                     `pulumi:"users,optional"`
	Roles                   map[string]AccessRole      `pulumi:"roles,optional"`
	Profiles                map[string]Settings        `pulumi:"profiles,optional"`
	Quotas                  map[string]Settings        `pulumi:"quotas,optional"`
	ReplicateSQLUsers       bool                       `pulumi:"replicateSqlUsers,optional"`
	AllowUnreplicatedTables bool                       `pulumi:"allowUnreplicatedTables,optional"`
	ReplicateTables         bool                       `pulumi:"replicateTables,optional" input:"known"`
	Databases               []Database                 `pulumi:"databases,optional"`
	ServerSettings          Settings                   `pulumi:"serverSettings,optional"`
	Files                   map[string]string          `pulumi:"files,optional"`
	NamedCollections        map[string]NamedCollection `pulumi:"namedCollections,optional"`
	SystemLogs              *SystemLogs                `pulumi:"systemLogs,optional"`
	Probes                  *Probes                    `pulumi:"probes,optional"`
	Pod                     *Pod                       `pulumi:"pod,optional"`
	Jobs                    *Jobs                      `pulumi:"jobs,optional"`
	Service                 *Service                   `pulumi:"service,optional"`
	TLS                     *Tls                       `pulumi:"tls,optional"`
	NetworkPolicy           *NetworkPolicy             `pulumi:"networkPolicy,optional"`
	Monitoring              *Monitoring                `pulumi:"monitoring,optional"`
	Paused                  bool                       `pulumi:"paused,optional" input:"known"`
	Overrides               *Overrides                 `pulumi:"overrides,optional"`
	AdoptExisting           bool                       `pulumi:"adoptExisting,optional" input:"known"`
	ReconcileID             string                     `pulumi:"reconcileId,optional"`
	Timeout                 Duration                   `pulumi:"timeout,optional"`

	// CheckAndFill sets these.
	managedKeeper *KeeperInstallation
	accounts      []*Account
}

// Annotate declares descriptions and defaults.
func (c *Cluster) Annotate(a infer.Annotator) {
	c.Installation.Annotate(a)
	a.Describe(&c.Version, "The server's image tag. It starts with major.minor, 24.3 or later, such as `25.8.2`.")
	a.Describe(&c.RollbackTo, "An earlier release, such as `24.8`. While it is set, the servers keep that release's defaults and file formats, "+
		"and `version` can go back to it with no token. Set it before or together with the upgrade. Removing it afterwards restarts the servers.")
	a.Describe(&c.Image, "Where the server's image comes from.")
	a.SetDefault(&c.Image, Image{})
	a.Describe(&c.ClusterName, "The name in `ON CLUSTER`: a lower-case letter, then up to 14 lower-case letters, digits or dashes.")
	a.SetDefault(&c.ClusterName, "cluster")
	a.Describe(&c.Shards, "The number of shards. With the replicas, at most 1,000 hosts.")
	a.SetDefault(&c.Shards, 1)
	a.Describe(&c.Replicas, "The number of replicas of each shard.")
	a.SetDefault(&c.Replicas, 1)
	a.Describe(&c.Zones, "Pins replica *r* of every shard to zone *r* mod *n*. With none, a shard's replicas are spread where possible.")
	a.Describe(&c.Keeper, "The Keeper. By default a cluster of more than one host gets its own, with three members. "+
		"Where this block is silent, that takes its version, image source, storage class, zones and tolerations from the cluster.")
	a.SetDefault(&c.Keeper, Keeper{})
	a.Describe(&c.Storage, "The volume that each host has, and where table data lives.")
	a.SetDefault(&c.Storage, Storage{})
	a.Describe(&c.ObjectStore, "The bucket for `storage`, `backup` and `restore`, and how the servers get in.")
	a.Describe(&c.Backup, "Backups to the bucket, in any storage mode.")
	a.Describe(&c.Restore, "Fills the cluster from a backup, if it is empty, once.")
	a.Describe(&c.PodResources, "CPU and memory of each server.")
	a.SetDefault(&c.PodResources, Resources{})
	a.Describe(&c.Admin, "The user `admin`, who manages the cluster and all its data.")
	a.SetDefault(&c.Admin, Admin{})
	a.Describe(&c.Users, "Users, each with a connection Secret. The first is the one in `connection`.")
	a.Describe(&c.Roles, "Rights by role: `readers: {grants: [GRANT SELECT ON events.*]}`. Users name theirs in `roles`.")
	a.Describe(&c.Profiles, "Query settings by profile: `reports: {readonly: 1, max_threads: 4}`. `default` applies to everyone.")
	a.Describe(&c.Quotas, "Limits by quota, for a number of seconds: `hourly: {duration: 3600, queries: 1000}`.")
	a.Describe(&c.ReplicateSQLUsers, "Keeps users, roles and row policies that are made by SQL in Keeper, so that they hold on every host. "+
		"A change restarts the servers. Default: true with several hosts and a Keeper.")
	a.Describe(&c.AllowUnreplicatedTables, "Lets users make tables that live on one replica, such as a plain `MergeTree`, `Log`, `Set` or `Join`, "+
		"for an application that needs one. Each replica then answers with its own rows of such a table.")
	a.SetDefault(&c.AllowUnreplicatedTables, false)
	a.Describe(&c.ReplicateTables, "Converts each MergeTree table to its Replicated engine, in any update that finds a plain one. "+
		"Inserts into a table fail during its own turn. It needs a Keeper.")
	a.SetDefault(&c.ReplicateTables, false)
	a.Describe(&c.Databases, "Databases to create on every host. One that is taken off the list stays.")
	a.Describe(&c.ServerSettings, "Server settings, by path: `merge_tree/max_suspicious_broken_parts: 5`. "+
		"A value is text, a number or a boolean. Most changes restart the servers.")
	a.Describe(&c.Files, "Configuration files, from a path such as `config.d/tuning.xml` or `users.d/limits.xml` to its text. "+
		"What `serverSettings` may not set, a file may not set either.")
	a.Describe(&c.NamedCollections, "Addresses and logins by name, for Kafka, PostgreSQL, `s3()`, dictionaries and the like.")
	a.Describe(&c.SystemLogs, "Retention and placement of ClickHouse's own `system.*_log` tables.")
	a.SetDefault(&c.SystemLogs, SystemLogs{})
	a.Describe(&c.Probes, "The server container's probes.")
	a.SetDefault(&c.Probes, Probes{})
	a.Describe(&c.Pod, "Placement of the servers, and other additions to their pods.")
	a.SetDefault(&c.Pod, Pod{})
	a.Describe(&c.Jobs, "Resources, nodes and annotations for every Job of the cluster, and of its users.")
	a.Describe(&c.Service, "The Service in front of all hosts. By default it is reached from inside Kubernetes only.")
	a.Describe(&c.TLS, "TLS for clients. The outputs and connection Secrets then give the secure ports.")
	a.Describe(&c.NetworkPolicy, "Who may reach the client ports. By default, any pod. Keeper and the port for part fetches are always closed to strangers.")
	a.SetDefault(&c.NetworkPolicy, NetworkPolicy{})
	a.Describe(&c.Monitoring, "Metrics and alerts for Prometheus.")
	a.SetDefault(&c.Monitoring, Monitoring{})
	a.Describe(&c.Paused, "Stops the pods, the backups and the alerts, and keeps the volumes.")
	a.SetDefault(&c.Paused, false)
	a.Describe(&c.Overrides, "Fields of the operator's own resources that no input covers.")
	a.SetDefault(&c.Overrides, Overrides{})
	a.Describe(&c.AdoptExisting, "Takes over the ClickHouseInstallation of this name, and its Keeper, unless the inputs would be a harmful change to them. "+
		"Remove it after that update.")
	a.SetDefault(&c.AdoptExisting, false)
	a.Describe(&c.ReconcileID, "Any text. A new value reconciles and verifies the cluster again with no other change, "+
		"for what has changed outside the inputs. A repair needs none.")
	a.Describe(&c.Timeout, "How long each wait may take in total, deleting included, such as `30m`. Default: 20 minutes for each host, or 38 with several replicas.")
}

// CheckAndFill applies the rules. It also changes the inputs: it brings them into canonical form, and fills in what is derived from them.
// Accounts, ManagedKeeper and the defaults that depend on other inputs are only there afterwards. Later rules read what earlier ones fill in, so their order matters.
func (c *Cluster) CheckAndFill(resourceName string, check *rule.Check) {
	c.accounts = c.listAccounts()
	c.check(resourceName, check)
	c.checkLayout(check)
	c.checkClusterName(check)
	c.Version.check(check, "version")
	if c.Hosts() > 1 && c.Version.hangsOnCluster() {
		check.On("version", "shards", "replicas").Warn("on %s, ON CLUSTER statements and backups are reported to hang under the operator (ClickHouse#89693). "+
			"Use 25.8.17, 25.11.10, 25.12.4, or a later patch or release.", c.Version)
	}
	c.Image.defaultTo(check, "image", serverRepository)
	c.Image.check(check, "image")
	c.checkStorage(check)
	c.checkObjectStore(check)
	c.checkBackup(check)
	c.checkRestore(check)
	c.PodResources.check(check, "podResources")
	c.checkNetworkPolicy(check)
	c.checkMonitoring(check)
	reserved := c.reservedSettings(&check.Unknown)
	checkSettingsTree(check, "serverSettings", c.ServerSettings, reserved)
	checkFiles(check, "files", c.Files, reserved, c.reservedUsers())
	c.checkUsers(check)
	c.checkEngines(check)
	c.checkDatabases(check)
	c.SystemLogs.check(check, c.Version, append(c.Configured(ConfigFolder).Names("storage_configuration/policies"), c.Storage.PolicyName))
	c.Probes.check(check)
	c.Timeout.checkTimeout(check)
	c.checkPod(check)
	if c.Jobs != nil {
		c.Jobs.check(check)
	}
	if c.Service != nil {
		c.Service.check(check)
	}
	c.checkTLS(check)
	c.checkKeeper(check)
	c.checkRollback(check)
	c.checkOverrides(check, reserved)
	c.checkCollections(check)
	c.checkDisks(check)
	c.checkMisplaced(check)
	warnOfSecretNames(check, "name", "namespace", "storage.storageClassName", "keeper.clusterName", "keeper.storage.storageClassName")
	if c.ObjectStore != nil && c.ObjectStore.CreateBucket {
		warnOfSecretNames(check, "objectStore.bucket")
	}
	warnOfSecretNames(check, "objectStore.role.name", "objectStore.auth.irsa.serviceAccountName", "objectStore.auth.podIdentity.serviceAccountName")
}

// Wait is how long each wait may take.
func (c *Cluster) Wait() time.Duration {
	return c.Timeout.Or(defaultWait(c.Hosts(), min(c.Replicas, 2)))
}

var (
	// The operator writes the name as an XML element, and as part of object names.
	clusterName       = regexp.MustCompile(`^[a-z][a-z0-9-]{0,14}$`)
	generatedClusters = []string{"all-replicated", "all-sharded", "all-clusters"}
)

func (c *Cluster) checkClusterName(check *rule.Check) {
	switch on := check.On("clusterName"); {
	case !clusterName.MatchString(c.ClusterName):
		on.Refuse("%q cannot name a cluster. Use a lower-case letter, then up to 14 lower-case letters, digits or dashes.", c.ClusterName)
	case slices.Contains(generatedClusters, c.ClusterName):
		on.Refuse("the operator makes a cluster named %q itself. Choose another name.", c.ClusterName)
	}
	checkNameLength(check, c.Name, c.ClusterName, c.Shards, c.Replicas, "clusterName", "shards", "replicas")
}
