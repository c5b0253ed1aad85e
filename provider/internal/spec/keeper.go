package spec

import (
	"path"
	"regexp"
	"strings"

	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// Keeper is a cluster's coordination service: one that is made with it, or one that exists.
type Keeper struct {
	Enabled  *bool           `pulumi:"enabled,optional" input:"known"`
	External *ExternalKeeper `pulumi:"external,optional" input:"known"`
	Version  Version         `pulumi:"version,optional"`
	Ensemble
}

// Annotate declares descriptions and defaults.
func (k *Keeper) Annotate(a infer.Annotator) {
	a.Describe(k, "The Keeper that replicated tables and `ON CLUSTER` need.")
	a.Describe(&k.Enabled, "Whether the cluster has a Keeper. Default: true with more than one host, or with `external`.")
	a.Describe(&k.External, "Uses an existing Keeper or ZooKeeper instead of a managed one. You can pass the `connection` output of a `ClickHouseKeeper`.")
	a.Describe(&k.Version, "The managed Keeper's version and image tag, 24.10 or later. It is required with `rollbackTo`. Default: the cluster's `version`.")
	k.Ensemble.Annotate(a)
}

// ManagedKeeper returns the Keeper that is made with the cluster, or nil.
func (c *Cluster) ManagedKeeper() *KeeperInstallation { return c.managedKeeper }

// ExternalKeeper returns the Keeper that the cluster is pointed at, or nil.
func (c *Cluster) ExternalKeeper() *ExternalKeeper {
	if !c.HasKeeper() {
		return nil
	}
	return c.Keeper.External
}

// KeeperInputs is the inputs that decide whether there is a Keeper, and which.
var KeeperInputs = []rule.Path{"shards", "replicas", "keeper.enabled", "keeper.external"}

// HasKeeper reports whether the cluster has a Keeper, managed or external.
func (c *Cluster) HasKeeper() bool {
	if c.Keeper.Enabled != nil {
		return *c.Keeper.Enabled
	}
	return c.Hosts() > 1 || c.Keeper.External != nil
}

var managedKeeperInputs = []string{"version", "replicas", "clusterName", "image", "storage", "zones", "settings", "podResources", "pod"}

func (c *Cluster) checkKeeper(check *rule.Check) {
	const at = rule.Path("keeper")
	if check.Given.Has(at.Key("version")) {
		c.Keeper.Version.check(check, at.Key("version"))
	}
	c.Keeper.check(check, at)

	for _, input := range managedKeeperInputs {
		switch given := check.Given.Has(at.Key(input)); {
		case given && c.Keeper.External != nil:
			check.OnKey(at.Key(input)).Refuse("belongs to a managed Keeper, and keeper.external names another. Remove one of them.")
		case given && !c.HasKeeper() && c.Keeper.Enabled == nil:
			check.OnKey(at.Key(input), KeeperInputs...).Refuse("has no effect, as one host gets no Keeper. To have one, set keeper.enabled: true. Otherwise remove it.")
		}
	}
	switch {
	case c.Keeper.External != nil:
		c.Keeper.External.check(check, &c.Installation)
		if c.Keeper.External.IdentitySecretRef != nil && c.SetsKeeperIdentity() {
			check.OnKey("keeper.external.identitySecretRef", ConfiguredInputs...).Refuse("is a second login beside zookeeper/identity in serverSettings or files. Remove that one.")
		}
	case c.HasKeeper():
		c.managedKeeper = c.resolveKeeper(check)
		c.managedKeeper.checkResolved(check)
	}
	if c.ReplicateTables && !c.HasKeeper() {
		check.On("replicateTables", KeeperInputs...).Refuse("needs a Keeper, and this cluster has none. Set keeper.enabled: true.")
	}
	if c.Replicas > 1 && !c.HasKeeper() {
		check.On(at.Key("enabled"), "replicas").Refuse("without a Keeper nothing is replicated, and each replica would answer with its own rows. " +
			"Remove it, or set replicas: 1.")
	}
}

// resolveKeeper fills in what the managed Keeper takes from the servers.
func (c *Cluster) resolveKeeper(check *rule.Check) *KeeperInstallation {
	k := &KeeperInstallation{
		Installation: c.Installation, Version: c.Keeper.Version, Ensemble: c.Keeper.Ensemble, Timeout: c.Timeout,
		prefix: "keeper.", follows: map[rule.Path]bool{}, cluster: c,
	}
	follow := func(input rule.Path) bool {
		k.follows[input] = !check.Given.Has(k.prefix + input)
		return k.follows[input]
	}
	if follow("version") {
		k.Version = c.Version
	}
	if follow("zones") {
		k.Zones = c.Zones
	}
	if follow("storage.storageClassName") {
		k.Storage.StorageClassName = c.Storage.StorageClassName
	}
	if follow("pod.tolerations") {
		k.Pod.Tolerations = c.Pod.Tolerations
	}
	if follow("image.repository") {
		k.Image.Repository = keeperRepository(c.Image.Repository)
		if dockerLibrary.MatchString(c.Image.Repository) {
			check.On("image.repository").Refuse("%q has no image of Keeper beside it. Add keeper.image.repository: clickhouse/clickhouse-keeper.", c.Image.Repository)
		}
	}
	if follow("image.pullPolicy") {
		k.Image.PullPolicy = c.Image.PullPolicy
	}
	if follow("image.pullSecrets") {
		k.Image.PullSecrets = c.Image.PullSecrets
	}
	return k
}

// Docker's own library has the server, as clickhouse, and no Keeper. Its mirrors have that name under library.
var dockerLibrary = regexp.MustCompile(`^((index\.|registry-1\.)?docker\.io/|(.*/)?library/)?clickhouse$`)

// keeperRepository looks for Keeper's image beside the server's.
func keeperRepository(server string) string {
	return beside(server, "clickhouse-server", "clickhouse-keeper")
}

// beside returns the repository of the other program, in the same folder and with the same prefix and suffix.
func beside(repository, program, other string) string {
	folder, name := path.Split(repository)
	if strings.Contains(name, program) {
		return folder + strings.Replace(name, program, other, 1)
	}
	return folder + other
}
