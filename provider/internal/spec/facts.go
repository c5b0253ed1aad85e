package spec

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// Fact is one thing that stored data depends on.
type Fact struct {
	Value  string    // empty if there is none
	Path   rule.Path // the input that decides it
	Secret bool
}

// Facts are kept in users' stacks, so a released key or spelling never changes.
// A key that one revision lacks is not compared, which lets a release add some.
type Facts map[string]Fact

// Custom is a fact of an adopted installation that no input can spell.
const Custom = "custom"

// Guarded is what the guard needs from a resource's inputs.
type Guarded struct {
	Facts Facts
	// Reads lists the inputs that each fact is made from.
	Reads        map[string][]rule.Path
	AllowChanges []string
}

func guarded(allowChanges []string) Guarded {
	return Guarded{Facts: Facts{}, Reads: map[string][]rule.Path{}, AllowChanges: allowChanges}
}

func (g Guarded) add(key string, path rule.Path, value string, alsoReads ...rule.Path) {
	g.Facts[key] = Fact{Value: value, Path: path}
	g.Reads[key] = append(alsoReads, path)
}

// own adds a fact that is the input of the same name.
func (g Guarded) own(key, value string) { g.add(key, rule.Path(key), value) }

func (h *Home) guarded() Guarded {
	g := guarded(h.AllowChanges)
	g.own("name", h.Name)
	g.own("namespace", h.Namespace)
	g.own("deletionPolicy", string(*h.DeletionPolicy))
	return g
}

// Guarded returns the facts of a cluster.
func (c *Cluster) Guarded() Guarded {
	g := c.guarded()
	g.own("clusterName", c.ClusterName)
	g.own("shards", strconv.Itoa(c.Shards))
	g.own("replicas", strconv.Itoa(c.Replicas))
	g.own("zones", strings.Join(c.Zones, ","))
	g.own("version", string(c.Version))
	for _, input := range c.StorageRecord() {
		g.own(string(input.Path), input.Value)
	}
	g.own("replicateSqlUsers", strconv.FormatBool(c.ReplicateSQLUsers))
	g.own("tls.required", strconv.FormatBool(c.RequiresTLS()))
	g.add("databases.replicated", "databases", strconv.FormatBool(c.HasReplicatedDatabase()))
	g.own("storage.claimName", c.Storage.ClaimName)
	g.own("storage.size", string(c.Storage.Size))
	g.own("storage.storageClassName", ClassFact(c.Storage.StorageClassName))

	if c.ObjectStore != nil {
		g.own("objectStore.kmsKeyArn", c.ObjectStore.KMSKeyARN)
	}

	var keeper []string
	if managed := c.ManagedKeeper(); managed != nil {
		keeper = []string{"managed"}
		managed.addFacts(g)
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

// GuardedForAdoption adds what only a cluster that was made some other way can differ in.
func (c *Cluster) GuardedForAdoption() Guarded {
	g := c.Guarded()
	if c.ManagedKeeper() != nil {
		g.add("keeper.external.root", "keeper.external.root", "/")
	}
	return g
}

// StorageRecord returns the facts that decide whether a volume's tables can be found. Each volume keeps them too.
func (c *Cluster) StorageRecord() []Fact {
	s := &c.Storage
	record := []Fact{{Path: "storage.mode", Value: string(*s.Mode)}}
	if !s.InBucket() {
		return record
	}
	return append(record,
		Fact{Path: "storage.diskType", Value: string(*s.DiskType)},
		Fact{Path: "storage.prefix", Value: s.Prefix},
		Fact{Path: "storage.policyName", Value: s.PolicyName},
		Fact{Path: "objectStore.bucket", Value: c.ObjectStore.Bucket},
		Fact{Path: "objectStore.endpoint", Value: c.ObjectStore.Endpoint})
}

// Guarded returns the facts of a Keeper on its own.
func (k *KeeperInstallation) Guarded() Guarded {
	g := k.guarded()
	k.addFacts(g)
	return g
}

func (k *KeeperInstallation) addFacts(g Guarded) {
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

// Guarded returns the facts of an operator.
func (o *Operator) Guarded() Guarded {
	g := guarded(o.AllowChanges)
	g.add("operator.name", "name", o.Name)
	g.add("operator.namespace", "namespace", o.Namespace)
	g.add("operator.shared", "shared", strconv.FormatBool(o.Shared))
	return g
}

// ClassFact tells the default class from no class at all.
func ClassFact(class *string) string {
	if class == nil {
		return ""
	}
	return cmp.Or(*class, "''")
}
