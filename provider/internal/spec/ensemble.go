package spec

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// KeeperInstallation is the inputs of ClickHouseKeeper. A cluster's managed Keeper is resolved into one.
type KeeperInstallation struct {
	Installation
	Ensemble
	Version Version  `pulumi:"version"`
	Timeout Duration `pulumi:"timeout,optional"`

	// In a cluster, the paths of Keeper's inputs start with prefix. follows has the ones that were left out, and so take the cluster's value.
	prefix  rule.Path
	follows map[rule.Path]bool
	// cluster is nil for a Keeper on its own.
	cluster *Cluster
}

// Annotate declares descriptions and defaults.
func (k *KeeperInstallation) Annotate(a infer.Annotator) {
	k.Installation.Annotate(a)
	k.Ensemble.Annotate(a)
	a.Describe(&k.Version, "The Keeper version, which is also its image tag. It must start with major.minor, such as `25.8.2`, and be 24.10 or later.")
	a.Describe(&k.Timeout, "How long each wait of an update or a destroy may take, such as `30m`. Default: 20 minutes per member.")
}

// CheckAndFill applies the rules. It also changes the inputs: it brings them into canonical form, and fills in what is derived from them.
func (k *KeeperInstallation) CheckAndFill(resourceName string, check *rule.Check) {
	k.Installation.check(resourceName, check)
	k.Version.check(check, "version")
	k.Image.defaultTo(check, "image", keeperRepository(serverRepository))
	k.Ensemble.check(check, "")
	k.checkResolved(check)
	k.Timeout.checkTimeout(check)
	warnOfSecretNames(check, "name", "namespace", "clusterName", "storage.storageClassName")
}

// Wait is how long each wait may take.
func (k *KeeperInstallation) Wait() time.Duration { return k.Timeout.Or(defaultWait(k.Replicas, 1)) }

// Overrides returns overrides.keeper of the Keeper's cluster.
func (k *KeeperInstallation) Overrides() Shape {
	if k.cluster == nil {
		return nil
	}
	return k.cluster.Overrides.Keeper
}

// Jobs returns the input jobs of the Keeper's cluster.
func (k *KeeperInstallation) Jobs() *Jobs {
	if k.cluster == nil {
		return nil
	}
	return k.cluster.Jobs
}

// IsPaused reports whether the Keeper's cluster is paused.
func (k *KeeperInstallation) IsPaused() bool { return k.cluster != nil && k.cluster.Paused }

// IsMonitored reports whether the Keeper's cluster has monitoring.
func (k *KeeperInstallation) IsMonitored() bool {
	return k.cluster != nil && k.cluster.Monitoring.Enabled
}

// Source returns the path that one of Keeper's inputs takes its value from: Keeper's own, or the cluster's if Keeper inherits it.
func (k *KeeperInstallation) Source(input rule.Path) rule.Path {
	if k.follows[input] {
		return input
	}
	return k.prefix + input
}

// Reads returns the full paths of the given Keeper inputs, and of the cluster's inputs that they inherit from.
func (k *KeeperInstallation) Reads(inputs ...rule.Path) []rule.Path {
	var reads []rule.Path
	for _, input := range inputs {
		reads = append(reads, k.prefix+input)
		for followed, follows := range k.follows {
			if follows && strings.HasPrefix(string(followed)+".", string(input)+".") {
				reads = append(reads, followed)
			}
		}
	}
	return reads
}

// The operator gives Keeper the setting use_xid_64. An older Keeper does not know the setting, and stops.
var oldestKeeper = Series{24, 10}

// checkResolved applies the rules that read what Keeper may take from its cluster.
func (k *KeeperInstallation) checkResolved(check *rule.Check) {
	if k.OpenShift {
		k.Pod.leaveIDsToPlatform()
	}
	if k.Version.Series().Before(oldestKeeper) {
		check.On(k.prefix+"version", k.Reads("version")...).Refuse("a Keeper of version %s cannot load the operator's configuration. "+
			"Set this to %s or later; the servers may be older.", k.Version, rule.Public(oldestKeeper.String()))
	}
	k.checkWritable(check)
	checkNameLength(check, k.Name, k.ClusterName, 1, k.Replicas, k.Reads("clusterName", "replicas")...)
}

// Ensemble is the members of a managed Keeper.
type Ensemble struct {
	Replicas     int            `pulumi:"replicas,optional" input:"known"`
	ClusterName  string         `pulumi:"clusterName,optional"`
	Image        *Image         `pulumi:"image,optional"`
	Storage      *KeeperStorage `pulumi:"storage,optional"`
	Zones        []string       `pulumi:"zones,optional"`
	Settings     Settings       `pulumi:"settings,optional"`
	PodResources *Resources     `pulumi:"podResources,optional"`
	Pod          *Pod           `pulumi:"pod,optional"`
}

// Annotate declares descriptions and defaults.
func (e *Ensemble) Annotate(a infer.Annotator) {
	a.Describe(&e.Replicas, "The number of Keeper members: 1, 3, 5, 7 or 9. "+
		"Members cannot join or leave a running Keeper, so a different number means moving to a new, empty Keeper.")
	a.SetDefault(&e.Replicas, 3)
	a.Describe(&e.ClusterName, "Part of the names of Keeper's pods and PVCs. Use up to 15 lower-case letters, digits and dashes.")
	a.SetDefault(&e.ClusterName, "keeper")
	a.Describe(&e.Image, "Where Keeper's image comes from.")
	a.SetDefault(&e.Image, Image{})
	a.Describe(&e.Storage, "The PVC of each member, which holds its log and snapshots.")
	a.SetDefault(&e.Storage, KeeperStorage{})
	a.Describe(&e.Zones, "The zones to pin members to. The first member runs in the first zone, the second in the second, and so on, wrapping around. "+
		"A cluster's managed Keeper inherits the cluster's `zones`. With no zones, members are spread across zones where possible.")
	a.Describe(&e.Settings, "Keeper's settings, by path: `keeper_server/coordination_settings/snapshot_distance: 50000`. "+
		"A value is text, a number or a boolean.")
	a.Describe(&e.PodResources, "CPU and memory requests and limits of each member.")
	a.SetDefault(&e.PodResources, Resources{})
	a.Describe(&e.Pod, "Scheduling of Keeper's pods, and other additions to them. A change restarts the members.")
	a.SetDefault(&e.Pod, Pod{})
}

// Unlike a cluster's, this name is never an XML element. The operator trims its dashes, and something must be left.
var keeperClusterName = regexp.MustCompile(`^-*[a-z0-9][a-z0-9-]*$`)

const (
	maxKeeperClusterName = 15
	maxKeeperMembers     = 9
)

func (e *Ensemble) check(check *rule.Check, path rule.Path) {
	switch on := check.On(path.Key("replicas")); {
	case e.Replicas < 1 || e.Replicas > maxKeeperMembers:
		on.Refuse("%d is not a number of members. Use 1, 3, 5, 7 or 9.", e.Replicas)
	case e.Replicas%2 == 0:
		on.Refuse("%d members survive no more failures than %d, as a majority must be up. Use an odd number, such as 3.", e.Replicas, e.Replicas-1)
	}
	if !keeperClusterName.MatchString(e.ClusterName) || len(e.ClusterName) > maxKeeperClusterName {
		check.On(path.Key("clusterName")).Refuse("%q cannot name a Keeper cluster. "+
			"Use up to 15 lower-case letters, digits and dashes, not dashes alone.", e.ClusterName)
	}
	e.Image.check(check, path.Key("image"))
	e.Storage.Size = e.Storage.Size.checkedSize(check, path.Key("storage").Key("size"))
	checkStorageClass(check, path.Key("storage").Key("storageClassName"), e.Storage.StorageClassName)
	checkZones(check, path.Key("zones"), e.Zones)
	checkSettingsTree(check, path.Key("settings"), e.Settings, reservedKeeperSettings)
	checkKeeperCommands(check, path.Key("settings"), e.Settings)
	e.PodResources.check(check, path.Key("podResources"))
	e.Pod.check(check, path.Key("pod"), KeeperClaimName)
}

// checkKeeperCommands refuses a list of commands that lacks the one of the liveness probe, or the one that an update asks each member with.
func checkKeeperCommands(check *rule.Check, at rule.Path, settings Settings) {
	const name = "keeper_server/four_letter_word_allow_list"
	commands := strings.FieldsFunc(settings.Text(name), func(r rune) bool { return r == ',' || r == ' ' })
	if settings[name] != nil && !slices.Contains(commands, "*") && (!slices.Contains(commands, "ruok") || !slices.Contains(commands, "srvr")) {
		check.On(at.Key(name)).Refuse("lacks ruok or srvr. Without the first the liveness probe kills each member, and without the second no update ends. Add both.")
	}
}

// KeeperStorage is the volume of each Keeper member.
type KeeperStorage struct {
	Size             Quantity `pulumi:"size,optional"`
	StorageClassName *string  `pulumi:"storageClassName,optional"`
}

// Annotate declares descriptions and defaults.
func (s *KeeperStorage) Annotate(a infer.Annotator) {
	a.Describe(s, "The volume that each Keeper member keeps its log and snapshots on.")
	a.Describe(&s.Size, "The size of each member's PVC. You can increase it if the StorageClass allows volume expansion.")
	a.SetDefault(&s.Size, "10Gi")
	a.Describe(&s.StorageClassName, "The name of an existing StorageClass. "+
		"Default: for a managed Keeper, the class of the servers, and otherwise the Kubernetes cluster's default class.")
}
