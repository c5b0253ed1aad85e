package guard

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// harms says, for each fact, what a change would lose and what to do instead. The harm function returns "" for a safe change.
// Each text continues "going from <old> to <new>".
var harms = []struct {
	fact string
	// limit is what the reference docs say about whether the input can change later.
	limit string
	harm  func(change) string
}{
	{"name", "No", always(newVolumes)},
	{"namespace", "No", always(newVolumes)},
	{"clusterName", "No", always(newVolumes)},
	{"storage.claimName", "No", always(newVolumes)},
	{"shards", "You can add shards if there are already several, and remove shards that are empty", otherShards},
	{"replicas", "You can add replicas. Going from a single host needs `replicateTables`", otherReplicas},
	{"version", versionLimit, downgrade},
	{"rollbackTo", rollbackLimit, lateRollback},
	{"storage.mode", "Only from `pvc` to `tiered`", otherMode},
	{"storage.diskType", "Only in `pvc` mode", always(hiddenTables)},
	{"storage.prefix", "Only in `pvc` mode", always(strandedObjects)},
	{"objectStore.bucket", "Only in `pvc` mode", always(strandedObjects)},
	{"objectStore.endpoint", "Only in `pvc` mode", always(strandedObjects)},
	{"objectStore.kmsKeyArn", "Only while it is not set", otherKey},
	{"storage.policyName", "Only in `pvc` mode", always("stops every table that names the old policy from loading. Keep the name, or check that none does.")},
	{"storage.size", "Yes. Shrinking copies the data to new PVCs, and needs a token if there is only one replica", smallerVolume},
	{"storage.storageClassName", "Yes, but you cannot unset it. A change copies the data to new PVCs, and needs a token if there is only one replica", otherVolume},
	{"zones", "Yes. A single replica can only be pinned to the zone that its volume is in", otherZones},
	{"deletionPolicy", "Only to `Retain`", otherDeletionPolicy},
	{SQLUsersFact, "You can turn it on. You can turn it off only if no users were created with SQL", hiddenUsers},
	{"tls.required", "Not in an update that adds `replicas`. You cannot turn it off while `databases` lists a `Replicated` database", plainPeers},
	{"macros", "Yes, except that your own macros and disks cannot be changed or removed", unlessAdded("may give a replicated table another path in Keeper, where it is read-only or starts anew. " +
		"Keep the macro, or check that no table's definition has it.")},
	{"disks", "Yes, except that your own macros and disks cannot be changed or removed", unlessAdded("moves or removes a disk, so the tables on it come up empty or fail to load. " +
		"Keep the disk as it was, or move its parts away first.")},
	{"service.headless", "You can turn it off only if you also change the Service's `name` or `type`", stillHeadless},
	{"backup.runId", "Yes, unless the backup would be skipped, or taken after the same update has removed volumes", skippedBackup},

	{"keeper", "You can add a Keeper, and edit its node list as long as one node stays on it. Moving to another Keeper needs a token", otherKeeper},
	{"keeper.external.root", "Only with a token", always(emptyKeeper)},
	{"keeper.clusterName", keeperLimit, ofOwnKeeper("starts on new, empty volumes, so the clusters that use it lose the metadata of every replicated table. Keep the old value.")},
	{"keeper.replicas", keeperLimit, ofOwnKeeper("rewrites Keeper's membership at once: empty members can outvote those with data, " +
		"or the quorum is lost, and replicated tables become read-only. Keep the number, or add another ClickHouseKeeper and move each cluster to it.")},
	{"keeper.version", "Not to an older major.minor", downgrade},
	{"keeper.storage.size", "It can only grow", shrink},
	{"keeper.storage.storageClassName", "Only if it was unset: to the class that the PVCs already have, or to any class if they never bound", otherKeeperClass},
	{"keeper.zones", "Only if no member is moved or newly pinned", movedPin("keeper.replicas", "Keeper member", "Set Keeper's own zones to the old list.")},

	{"operator.name", "Only while `shared` is `false`", secondOperator},
	{"operator.namespace", "Only while `shared` is `false`", secondOperator},
}

const (
	newVolumes = "starts on new, empty volumes, as they are found by name. All data stays behind on the old ones, " +
		"or is deleted if deletionPolicy is Delete. Keep the old value, or copy the data to a new resource."
	hiddenTables    = "leaves the tables that exist empty, with no error, or stops them from loading. Restore a backup into a new cluster instead."
	strandedObjects = "leaves the objects that hold the data behind, so tables come up empty or fail to load. " +
		"Restore a backup into a new cluster instead."
	emptyKeeper = "moves the cluster to an empty Keeper. Every server stops, so inserts pause and queries fail until the update has made each replicated table again. " +
		"Users and row policies stay, and so do rows, unless the update names some that need a token of their own."
	keeperLimit     = "Only with a token, which moves a cluster to a new managed Keeper. Do not change it on a `ClickHouseKeeper`"
	downWhileCopied = "copies each host's data to a new volume. A shard with one replica answers nothing meanwhile."
)

func always(harm string) func(change) string { return func(change) string { return harm } }

func (f Fact) count() int {
	n, _ := strconv.Atoi(f.Value)
	return n
}

func (f Fact) list() []string {
	return strings.FieldsFunc(f.Value, func(r rune) bool { return r == ',' })
}

// detail returns text for a message, or hides it if the fact is secret, because the text would give the value away.
func (c change) detail(text string) string {
	if c.from.Secret || c.to.Secret {
		return rule.Hidden
	}
	return text
}

// leaving names the shards or replicas that go.
func (c change) leaving(unit string) string {
	from, to := c.from.count(), c.to.count()
	if to == from-1 {
		return unit + " " + c.detail(strconv.Itoa(to))
	}
	return "a " + unit + " from " + c.detail(fmt.Sprintf("%d to %d", to, from-1))
}

const emptyHosts = "puts empty hosts behind the Service, and queries that reach them miss "

func otherShards(c change) string {
	switch {
	case c.to.count() < c.from.count() && c.to.Finding.IsHarmless:
		return ""
	case c.to.count() < c.from.count():
		return strings.TrimSpace("takes the rows on " + c.leaving("shard") + " out of every table. Move them to another shard first. " + c.to.Finding.Text)
	case c.from.count() == 1:
		return emptyHosts + "every row, unless they go through a Distributed table. Have your clients use such tables first."
	}
	return ""
}

func otherReplicas(c change) string {
	switch {
	case c.to.count() < c.from.count():
		return "loses the rows that only " + c.leaving("replica") + " holds, which are those of unreplicated tables. Copy them first."
	case c.before.Count("shards")*c.from.count() == 1 && c.after["replicateTables"].Value != "true":
		return emptyHosts + "every row of an unreplicated table. Set replicateTables: true, which converts those tables."
	}
	return ""
}

// otherMode allows only pvc to tiered. The tiered policy includes the volume, so existing tables stay where they are.
func otherMode(c change) string {
	if c.from.Value == Custom {
		return "drops the disks, paths, macros or templates that the installation has now, so its tables may come up empty or fail to load. " +
			"Restore a backup into a new cluster instead."
	}
	if spec.StorageMode(c.from.Value) == spec.ModePVC && spec.StorageMode(c.to.Value) == spec.ModeTiered {
		return ""
	}
	return hiddenTables
}

func otherKey(c change) string {
	if c.from.Value == "" {
		return ""
	}
	return "takes the old key out of the policy, and every part and backup that it encrypted becomes unreadable. " +
		"First let the role decrypt with it, in that key's own policy."
}

// ofOwnKeeper is the harm for a ClickHouseKeeper. A cluster moves to a new Keeper of its own instead.
func ofOwnKeeper(harm string) func(change) string {
	return func(c change) string {
		if _, isCluster := c.after["shards"]; isCluster {
			return emptyKeeper
		}
		return harm
	}
}

// hasPeers says whether each shard has a replica that serves while another moves.
func (c change) hasPeers() bool {
	return min(c.before.Count("replicas"), c.after.Count("replicas")) > 1
}

func otherVolume(c change) string {
	switch {
	case c.to.Value == "":
		return "moves no data, and only new claims would get the default class. Name the class."
	case c.hasPeers(), c.from.Value == "" && c.to.Finding.IsHarmless:
		return ""
	case c.to.Finding.Text != "":
		return strings.TrimSuffix(downWhileCopied, ".") + ", and " + c.to.Finding.Text + "."
	}
	return downWhileCopied
}

func smallerVolume(c change) string {
	if shrink(c) == "" || c.hasPeers() || c.to.Finding.IsHarmless {
		return ""
	}
	return downWhileCopied
}

func otherZones(c change) string {
	if c.hasPeers() || c.to.Finding.IsHarmless {
		return ""
	}
	return movedPin("replicas", "replica", "Add a second replica first, from which it can be filled.")(c)
}

func otherKeeperClass(c change) string {
	const remedy = "To move only the servers, set keeper.storage.storageClassName to the class that Keeper has."
	if finding := c.to.Finding; c.from.Value == "" && finding.IsHarmless {
		return ""
	} else if c.from.Value == "" && finding.Text != "" {
		return "moves none of Keeper's data: " + finding.Text + ", and a volume keeps its class for good. " + remedy
	}
	return "moves none of Keeper's data: a claim keeps its class for good. A claim that is Pending holds nothing: delete it first, and it is made anew. " + remedy
}

func shrink(c change) string {
	if to := spec.Quantity(c.to.Value).Parsed(); to.Cmp(spec.Quantity(c.from.Value).Parsed()) >= 0 {
		return ""
	}
	return "shrinks no volume, and gives future hosts one that the data may not fit in. Keep the old size."
}

func movedPin(countFact, unit, remedy string) func(change) string {
	return func(c change) string {
		for replica := range min(c.before[countFact].count(), c.after[countFact].count()) {
			if zone := spec.ZoneOf(replica, c.to.list()); zone != "" && zone != spec.ZoneOf(replica, c.from.list()) {
				return fmt.Sprintf("pins %s %s to %s. Its volume cannot follow, so unless it is there already, "+
					"its pod never starts and its data is out of reach. %s", unit, c.detail(strconv.Itoa(replica)), c.detail(zone), remedy)
			}
		}
		return ""
	}
}

func otherDeletionPolicy(c change) string {
	switch {
	case spec.DeletionPolicy(c.to.Value) == spec.Delete:
		return "lets a destroy, a rename or the removal of a host delete its volumes and all data on them. Take a backup first."
	case dropsVolumes(c):
		return "comes too late for the volumes that this same edit gives up, which would still be deleted. Apply it alone first."
	}
	return ""
}

func hiddenUsers(c change) string {
	if c.from.Value == "false" || c.to.Finding.IsHarmless {
		return ""
	}
	return "takes away every user, role and row policy that was made by SQL, as they stay behind in Keeper. " +
		"Set replicateSqlUsers: true, or declare them in users and drop them first."
}

func plainPeers(c change) string {
	if c.after.Count("replicas") > c.before.Count("replicas") {
		return "keeps a new replica from fetching rows until the others have restarted, and they may wait for it. Add the replicas in an update of their own."
	}
	if c.to.Value == "true" || c.before["databases.replicated"].Value != "true" {
		return ""
	}
	return "leaves each Replicated database with its hosts' secure ports on record in Keeper, and it may not load. Keep required: true."
}

func stillHeadless(c change) string {
	if _, isKnown := c.after["service"]; c.to.Value == "true" || !isKnown || c.differs("service") {
		return ""
	}
	return "has no effect, as the operator keeps a headless Service so. Give service.name a new value too, " +
		"or delete the Service afterwards and give reconcileId a new value."
}

// skippedBackup refuses a new runId whose backup would not be taken, or only once the same edit has given up the data.
func skippedBackup(c change) string {
	wasPaused := c.before["paused"].Value == "true"
	switch {
	case c.to.Value == "":
		return ""
	case wasPaused && c.after["paused"].Value == "true":
		return "takes no backup, as the cluster is paused. Set paused: false, or leave runId as it was."
	case c.differs("name") || c.differs("namespace"):
		return "takes no backup of the cluster that has the data, as this edit also moves it. Apply the runId alone first."
	case dropsVolumes(c) && (wasPaused || c.before["backup"].Value == "false"):
		return "takes its backup only after this edit has given up volumes, as the servers cannot take one yet. Apply the rest of the edit first, and give up the volumes afterwards."
	}
	return ""
}

func (c change) differs(fact string) bool {
	from, wasKnown := c.before[fact]
	to, isKnown := c.after[fact]
	return wasKnown && isKnown && from.Value != to.Value
}

func dropsVolumes(c change) bool {
	differs := c.differs
	fewer := func(fact string) bool { return differs(fact) && c.after[fact].count() < c.before[fact].count() }
	return slices.ContainsFunc([]string{"name", "namespace", "clusterName", "storage.claimName", "keeper.clusterName"}, differs) ||
		slices.ContainsFunc([]string{"shards", "replicas", "keeper.replicas"}, fewer) ||
		differs("keeper") && c.before["keeper"].Value == "managed"
}

// otherKeeper refuses a move to another Keeper. An external Keeper counts as the same one if at least one of its nodes stays.
func otherKeeper(c change) string {
	stays := func(member string) bool { return slices.Contains(c.to.list(), member) }
	switch {
	case c.from.Value == "" || slices.ContainsFunc(c.from.list(), stays):
		return ""
	case c.to.Value == "":
		return "removes the Keeper, which leaves every replicated table read-only. To keep it, set keeper.enabled: true."
	}
	return emptyKeeper
}

func secondOperator(c change) string {
	if c.before["operator.shared"].Value != "true" {
		return ""
	}
	return "leaves the old operator running, as it is shared, and two would then fight over every cluster. " +
		"Set shared: false and run pulumi up first."
}
