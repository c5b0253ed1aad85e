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
	a.Describe(&c.Version, "The ClickHouse version, which is also the tag of the server image. It must start with major.minor, such as `25.8.2`, and be 24.3 or later. "+
		"A change restarts the servers.")
	a.Describe(&c.RollbackTo, "An earlier ClickHouse release that you want to be able to downgrade to, such as `24.8`. "+
		"While it is set, the servers keep that release's defaults and file formats, and you can lower `version` to it without a token. "+
		"Set it before or together with the upgrade. With a managed Keeper it requires `keeper.version`. Removing it afterwards restarts the servers.")
	a.Describe(&c.Image, "Where the server's image comes from.")
	a.SetDefault(&c.Image, Image{})
	a.Describe(&c.ClusterName, "The cluster's name in SQL, as in `ON CLUSTER`. It is also part of the names of the pods and PVCs. "+
		"Use a lower-case letter, then up to 14 lower-case letters, digits or dashes.")
	a.SetDefault(&c.ClusterName, "cluster")
	a.Describe(&c.Shards, "The number of shards. A cluster has `shards` times `replicas` hosts, and at most 1,000.")
	a.SetDefault(&c.Shards, 1)
	a.Describe(&c.Replicas, "The number of replicas of each shard. More than one needs a Keeper, which the cluster gets by default.")
	a.SetDefault(&c.Replicas, 1)
	a.Describe(&c.Zones, "The zones to pin replicas to, as in the node label `topology.kubernetes.io/zone`. "+
		"The first replica of every shard runs in the first zone, the second in the second, and so on, wrapping around. "+
		"Without this, a shard's replicas are spread across zones where possible.")
	a.Describe(&c.Keeper, "The Keeper that coordinates replication and `ON CLUSTER`. "+
		"By default, a cluster with more than one host gets a managed Keeper of three members. "+
		"It inherits the cluster's version, image source, storage class, zones and tolerations, unless you set them here.")
	a.SetDefault(&c.Keeper, Keeper{})
	a.Describe(&c.Storage, "The PVC of each host, and whether table data lives on it or in a bucket.")
	a.SetDefault(&c.Storage, Storage{})
	a.Describe(&c.ObjectStore, "The S3 bucket and its credentials. It is required for `backup`, for `restore`, and when `storage.mode` is `s3` or `tiered`.")
	a.Describe(&c.Backup, "Backups to the bucket, in any storage mode. It needs `objectStore`, and a `schedule` or a `runId`.")
	a.Describe(&c.Restore, "Restores a backup into this cluster, which must be empty and have as many shards as the backup. It runs only once, and needs `objectStore`. "+
		"To restore single tables, use a `ClickHouseRestore`.")
	a.Describe(&c.PodResources, "CPU and memory requests and limits of each server.")
	a.SetDefault(&c.PodResources, Resources{})
	a.Describe(&c.Admin, "The user `admin`, who manages the cluster and all its data.")
	a.SetDefault(&c.Admin, Admin{})
	a.Describe(&c.Users, "The users to create. Each gets a connection Secret with its credentials. The output `connection` is for the first one.")
	a.Describe(&c.Roles, "Roles by name, each with its grants: `readers: {grants: [GRANT SELECT ON events.*]}`. To give a user a role, list it in that user's `roles`.")
	a.Describe(&c.Profiles, "Settings profiles by name: `reports: {readonly: 1, max_threads: 4}`. A user selects one with `profile`. "+
		"The profile `default` applies to every user.")
	a.Describe(&c.Quotas, "Quotas by name, each with a `duration` in seconds and the limits for that interval: `hourly: {duration: 3600, queries: 1000}`. "+
		"A user selects one with `quota`.")
	a.Describe(&c.ReplicateSQLUsers, "Stores the users, roles and row policies that you create with SQL in Keeper, so that every host has them. "+
		"With `false`, each host has only its own. A change restarts the servers. Default: true with several hosts and a Keeper.")
	a.Describe(&c.AllowUnreplicatedTables, "In a cluster with replicas, lets users create tables that are not replicated, such as a plain `MergeTree`, `Log`, `Set` or `Join`. "+
		"Each replica has its own rows of such a table, so a query's result depends on the replica that it reaches.")
	a.SetDefault(&c.AllowUnreplicatedTables, false)
	a.Describe(&c.ReplicateTables, "Converts each plain MergeTree table to its Replicated engine, in every update that finds one. "+
		"Set it when you go from one host to several replicas. Inserts into a table fail while that table is converted. It needs a Keeper.")
	a.SetDefault(&c.ReplicateTables, false)
	a.Describe(&c.Databases, "Databases to create on every host. Removing one from the list does not drop it.")
	a.Describe(&c.ServerSettings, "Server settings, by path: `merge_tree/max_suspicious_broken_parts: 5`. "+
		"A value is text, a number or a boolean. Most changes restart the servers.")
	a.Describe(&c.Files, "Extra configuration files. Each key is a path, such as `config.d/tuning.xml` or `users.d/limits.xml`, and its value is the file's content. "+
		"Settings that are refused in `serverSettings` are refused here too.")
	a.Describe(&c.NamedCollections, "ClickHouse named collections, by name. "+
		"Each holds the address and credentials of an outside system, for Kafka, PostgreSQL, `s3()`, dictionaries and the like.")
	a.Describe(&c.SystemLogs, "Retention and storage policy of ClickHouse's own `system.*_log` tables.")
	a.SetDefault(&c.SystemLogs, SystemLogs{})
	a.Describe(&c.Probes, "The server container's probes.")
	a.SetDefault(&c.Probes, Probes{})
	a.Describe(&c.Pod, "Scheduling of the server pods, and other additions to them. A change restarts the servers.")
	a.SetDefault(&c.Pod, Pod{})
	a.Describe(&c.Jobs, "Resources, node selector and annotations for the pods of this cluster's Jobs, including those of its Keeper and of each `ClickHouseUser`. "+
		"A change restarts no server.")
	a.Describe(&c.Service, "The Service in front of all hosts. By default it is reachable only from inside Kubernetes.")
	a.Describe(&c.TLS, "TLS for clients, on ports 9440 and 8443. The outputs and connection Secrets then give those ports.")
	a.Describe(&c.NetworkPolicy, "Restricts who can reach the client ports. By default any pod can. "+
		"NetworkPolicies always restrict access to a managed Keeper, and to the interserver port on which replicas fetch parts.")
	a.SetDefault(&c.NetworkPolicy, NetworkPolicy{})
	a.Describe(&c.Monitoring, "Metrics and alerts for Prometheus.")
	a.SetDefault(&c.Monitoring, Monitoring{})
	a.Describe(&c.Paused, "Stops the pods, the scheduled backups and the alerts. The PVCs and their data stay.")
	a.SetDefault(&c.Paused, false)
	a.Describe(&c.Overrides, "Sets fields of the operator's custom resources that no other input covers. Overrides are merged in last. "+
		"Lists merge by `name`, and the value `_remove_` removes a field. Fields that could lose data are refused.")
	a.SetDefault(&c.Overrides, Overrides{})
	a.Describe(&c.AdoptExisting, "Takes over an existing ClickHouseInstallation of this name, and its Keeper. "+
		"The update is refused if the inputs differ from them in a way that could lose data. Remove this input after that update.")
	a.SetDefault(&c.AdoptExisting, false)
	a.Describe(&c.ReconcileID, "Any text. Change it to reconcile and verify the cluster again without another edit, for example after someone has changed it by hand. "+
		"You do not need it to repair a lost volume or Keeper, as every update does that.")
	a.Describe(&c.Timeout, "How long each wait of an update or a destroy may take, such as `30m`. Default: 20 minutes per host, or 38 per host with several replicas.")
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
