package guard

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Fact is one thing that stored data depends on.
type Fact struct {
	Value  string    // empty if there is none
	Path   rule.Path // the input that decides it
	Secret bool
	// Finding is what the cluster shows about changing the fact to this value. It is not stored in the stack.
	Finding Finding
}

// Finding is what a look at the cluster has shown about a change whose harm the inputs alone cannot tell.
type Finding struct {
	IsHarmless bool
	// Text goes into the refusal.
	Text string
}

// The keys of the facts that hold a storage class.
const (
	ServersClassFact = "storage.storageClassName"
	KeeperClassFact  = "keeper.storage.storageClassName"
)

// SQLUsersFact is the key of the fact that says whether Keeper holds the users that SQL has made.
const SQLUsersFact = "replicateSqlUsers"

// Facts are kept in users' stacks, so a released key or spelling never changes.
// A key that one revision lacks is not compared, which lets a release add some.
type Facts map[string]Fact

// Custom is the value of a fact when an adopted installation is set up in a way that no input can express.
const Custom = "custom"

// Inputs is what the guard needs from a resource's inputs.
type Inputs struct {
	Facts Facts
	// Reads lists the inputs that each fact is made from.
	Reads map[string][]rule.Path
	// KeyReads lists the inputs that decide which facts there are.
	KeyReads     []rule.Path
	AllowChanges []string
	// These are for the revision's History. Pod is a digest of the server pod, and only a cluster has one. The others are the inputs paused and adoptExisting.
	Pod              rule.Derived[string]
	IsPaused, Adopts bool
	// StartsAll is set if a look has found that no server will be running.
	StartsAll bool
}

// Known returns the facts whose inputs are known. Each says whether it is secret.
func (g Inputs) Known(marks *rule.Marks) Facts {
	known := Facts{}
	for key, fact := range g.Facts {
		if fact.Secret = marks.Secret.Touches(g.Reads[key]...); !marks.Unknown.Touches(g.Reads[key]...) {
			known[key] = fact
		}
	}
	return known
}

// Tell attaches each finding to the fact with the same key.
func (g Inputs) Tell(findings map[string]Finding) {
	for key, finding := range findings {
		if fact, isThere := g.Facts[key]; isThere {
			fact.Finding = finding
			g.Facts[key] = fact
		}
	}
}

func newInputs(allowChanges []string) Inputs {
	return Inputs{Facts: Facts{}, Reads: map[string][]rule.Path{}, AllowChanges: allowChanges}
}

func (g Inputs) add(key string, path rule.Path, value string, alsoReads ...rule.Path) {
	g.Facts[key] = Fact{Value: value, Path: path}
	g.Reads[key] = append(alsoReads, path)
}

// addInput adds a fact whose key is also the path of its input.
func (g Inputs) addInput(key, value string) { g.add(key, rule.Path(key), value) }

func forInstallation(i *spec.Installation) Inputs {
	g := newInputs(i.AllowChanges)
	g.addInput("name", i.Name)
	g.addInput("namespace", i.Namespace)
	g.addInput("deletionPolicy", string(*i.DeletionPolicy))
	return g
}

// ForCluster returns the facts of a cluster.
func ForCluster(c *spec.Cluster) Inputs {
	g := forInstallation(&c.Installation)
	g.KeyReads = []rule.Path{"storage.mode", "keeper.enabled", "replicateTables"}
	g.IsPaused, g.Adopts = c.Paused, c.AdoptExisting
	g.addInput("clusterName", c.ClusterName)
	g.addInput("shards", strconv.Itoa(c.Shards))
	g.addInput("replicas", strconv.Itoa(c.Replicas))
	g.addInput("zones", strings.Join(c.Zones, ","))
	g.addVersion(c)
	for _, input := range storageFacts(c) {
		g.addInput(string(input.Path), input.Value)
	}
	g.add(SQLUsersFact, SQLUsersFact, strconv.FormatBool(c.ReplicateSQLUsers), "shards", "replicas", "keeper.enabled")
	if c.ReplicateTables {
		g.addInput("replicateTables", "true")
	}
	g.addInput("tls.required", strconv.FormatBool(c.RequiresTLS()))
	g.add("databases.replicated", "databases", strconv.FormatBool(c.HasReplicatedDatabase()))
	g.addInput("storage.claimName", c.Storage.ClaimName)
	g.addInput("storage.size", string(c.Storage.Size))
	g.addInput("storage.storageClassName", ClassFact(c.Storage.StorageClassName))

	g.addInput("paused", strconv.FormatBool(c.Paused))
	service := c.ServiceOrDefault()
	g.add("service.headless", "service.headless", strconv.FormatBool(service.IsHeadless()), "service.type")
	g.add("service", "service.name", names.Of(c).Service()+","+string(*service.Type), "name", "service.type")
	g.addBackup(c.Backup)
	g.addConfigured(c.Configured(spec.ConfigFolder))

	if c.ObjectStore != nil {
		g.addInput("objectStore.kmsKeyArn", c.ObjectStore.KMSKeyARN)
	}

	var keeper []string
	if managed := c.ManagedKeeper(); managed != nil {
		keeper = []string{"managed"}
		g.addKeeper(managed)
	}
	if external := c.ExternalKeeper(); external != nil {
		for _, node := range external.Nodes {
			keeper = append(keeper, node.String())
		}
		g.add("keeper.external.root", "keeper.external.root", cmp.Or(*external.Root, "/"), "name", "namespace")
	}
	g.Facts["keeper"] = Fact{Value: strings.Join(keeper, ","), Path: "keeper"}
	g.Reads["keeper"] = []rule.Path{"keeper.enabled", "keeper.external.nodes"}
	return g
}

func (g Inputs) addBackup(b *spec.Backup) {
	runID := ""
	if b != nil && b.RunID != nil {
		// A runId is any text, and a token has no spaces.
		runID = cmp.Or(url.QueryEscape(*b.RunID), "''")
	}
	g.addInput("backup.runId", runID)
	// Whether there is a backup block is always known, so this reads no input.
	g.Facts["backup"] = Fact{Value: strconv.FormatBool(b != nil), Path: "backup"}
}

// ForAdoption is ForCluster plus the root path in a managed Keeper, which can differ only in a cluster that this package did not create.
func ForAdoption(c *spec.Cluster) Inputs {
	g := ForCluster(c)
	if c.ManagedKeeper() != nil {
		g.add("keeper.external.root", "keeper.external.root", "/")
	}
	return g
}

// ForKeeper returns the facts of a Keeper on its own.
func ForKeeper(k *spec.KeeperInstallation) Inputs {
	g := forInstallation(&k.Installation)
	g.addKeeper(k)
	return g
}

func (g Inputs) addKeeper(k *spec.KeeperInstallation) {
	for input, value := range map[rule.Path]string{
		"clusterName":              k.ClusterName,
		"replicas":                 strconv.Itoa(k.Replicas),
		"zones":                    strings.Join(k.Zones, ","),
		"version":                  string(k.Version),
		"storage.size":             string(k.Storage.Size),
		"storage.storageClassName": ClassFact(k.Storage.StorageClassName),
	} {
		g.add("keeper."+string(input), k.Source(input), value, k.Reads(input)...)
	}
}

// ForOperator returns the facts of an operator.
func ForOperator(o *spec.Operator) Inputs {
	g := newInputs(o.AllowChanges)
	g.add("operator.name", "name", o.Name)
	g.add("operator.namespace", "namespace", o.Namespace)
	g.add("operator.shared", "shared", strconv.FormatBool(o.Shared))
	return g
}

// ClassFact spells a storage class as a fact. The default class (nil) and no class at all (empty text) get different spellings.
func ClassFact(class *string) string {
	if class == nil {
		return ""
	}
	return cmp.Or(*class, "''")
}
