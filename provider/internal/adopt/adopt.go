// Package adopt works out what data depends on in an installation that was made some other way. It is pure.
//
// It goes by the pods, StatefulSets and claims that are there, as the operator has many ways to say the same.
package adopt

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/beevik/etree"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Reader returns an object of the installation's namespace, or nil if it cannot tell.
type Reader func(kind, name string) map[string]any

// Found is an existing cluster.
type Found struct {
	// Facts has a set for each host and each Keeper member, which need not be alike.
	Facts []map[string]string
	// HasKeeper is set if it uses the Keeper that the inputs would manage.
	HasKeeper bool
}

// installation is as much of a ClickHouseInstallation or ClickHouseKeeperInstallation as matters here.
type installation struct {
	Spec struct {
		Configuration struct {
			Settings, Files map[string]any
			Zookeeper       zookeeper
			Clusters        []struct {
				Settings, Files map[string]any
				Zookeeper       *zookeeper
			}
		}
		Templates struct{ VolumeClaimTemplates []claimTemplate }
	}
	Status struct{ Pods, UsedTemplates []any }
}

type zookeeper struct {
	Nodes  []spec.KeeperNode
	Root   string
	Keeper struct{ Name, Namespace string }
}

func refuse(format string, args ...any) error {
	return rule.Problems{{Path: "adoptExisting", Reason: fmt.Sprintf(format, args...)}}
}

// Cluster reads the installation of the cluster's name. Its error is what no token can permit.
func Cluster(c *spec.Cluster, read Reader) (Found, error) {
	object := read("ClickHouseInstallation", c.Name)
	if object == nil {
		return Found{}, nil
	}
	live := spec.As[installation](object)
	hosts, err := readHosts(&live, "chi-"+c.Name+"-", "/var/lib/clickhouse", c.Storage.StorageClassName, read)
	if err != nil {
		return Found{}, err
	}
	shared := live.storageFacts()
	keeper := live.Spec.Configuration.Zookeeper
	for _, cluster := range live.Spec.Configuration.Clusters {
		keeper = *cmp.Or(cluster.Zookeeper, &keeper)
	}
	found := Found{HasKeeper: c.ManagedKeeper() != nil && keeper.isOwn(c)}
	if shared["keeper"] = keeper.String(); found.HasKeeper {
		shared["keeper"] = "managed"
	}
	if shared["keeper"] != "" {
		shared["keeper.external.root"] = "/" + strings.Trim(keeper.Root, "/")
	}
	for _, h := range hosts {
		facts := h.facts("")
		facts["shards"], facts["storage.claimName"], facts["deletionPolicy"] = strconv.Itoa(h.shards), h.claim, h.deletionPolicy
		maps.Copy(facts, shared)
		found.Facts = append(found.Facts, facts)
	}
	if found.HasKeeper {
		members, err := keeperFacts(c.ManagedKeeper(), read)
		found.Facts = append(found.Facts, members...)
		return found, err
	}
	return found, nil
}

func keeperFacts(k *spec.KeeperInstallation, read Reader) (all []map[string]string, _ error) {
	const remedy = "Leave it as it is, and point keeper.external at it."
	object := read("ClickHouseKeeperInstallation", k.Name)
	if object == nil {
		return nil, nil
	}
	live := spec.As[installation](object)
	if setting := live.mentions(spec.KeeperDataSettings); setting != "" {
		return nil, refuse("the Keeper sets %s, and without that would not find its data. %s", setting, remedy)
	}
	members, err := readHosts(&live, "chk-"+k.Name+"-", "/var/lib/clickhouse-keeper", k.Storage.StorageClassName, read)
	for _, member := range members {
		if member.claim != spec.KeeperClaimName {
			return nil, refuse("the Keeper's volumes are not from a claim template named data, so it would start empty. %s", remedy)
		}
		facts := member.facts("keeper.")
		facts["deletionPolicy"] = member.deletionPolicy
		all = append(all, facts)
	}
	return all, err
}

func (z zookeeper) String() string {
	var nodes []string
	for _, node := range z.Nodes {
		nodes = append(nodes, spec.KeeperNode{Host: strings.ToLower(strings.TrimSuffix(node.Host, ".")), Port: cmp.Or(node.Port, spec.KeeperPort)}.String())
	}
	return cmp.Or(strings.Join(nodes, ","), z.Keeper.Name)
}

// isOwn reports whether it is the ClickHouseKeeperInstallation of the cluster's own name and namespace.
func (z zookeeper) isOwn(c *spec.Cluster) bool {
	if len(z.Nodes) == 0 {
		return z.Keeper.Name == c.Name && cmp.Or(z.Keeper.Namespace, c.Namespace) == c.Namespace
	}
	service, rest, _ := strings.Cut(z.Nodes[0].Host, ".")
	namespace, _, _ := strings.Cut(rest, ".")
	return (service == "keeper-"+c.Name || strings.HasPrefix(service, "chk-"+c.Name+"-")) && cmp.Or(namespace, c.Namespace) == c.Namespace
}

// storageFacts cannot tell which inputs would reproduce storage that was configured by hand.
func (i *installation) storageFacts() map[string]string {
	facts := map[string]string{"storage.mode": string(spec.ModePVC)}
	if i.mentions([]string{"user_directories/replicated"}) != "" {
		facts["replicateSqlUsers"] = "true"
	}
	if record, ok := i.Spec.Configuration.Files[spec.StorageRecordFile].(string); ok {
		for line := range strings.Lines(record) {
			key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
			if facts[key] = value; value == "none" {
				facts[key] = ""
			}
		}
	} else if i.mentions(spec.ServerDataSettings) != "" || len(i.Status.UsedTemplates) > 0 {
		facts["storage.mode"] = "custom"
	}
	return facts
}

// mentions returns the first of some settings that the installation has, as a setting or in a file.
func (i *installation) mentions(paths []string) string {
	settings, files := slices.Collect(maps.Keys(i.Spec.Configuration.Settings)), slices.Collect(maps.Values(i.Spec.Configuration.Files))
	for _, cluster := range i.Spec.Configuration.Clusters {
		settings, files = slices.AppendSeq(settings, maps.Keys(cluster.Settings)), slices.AppendSeq(files, maps.Values(cluster.Files))
	}
	for _, path := range paths {
		inFile := func(file any) bool {
			document := etree.NewDocument()
			if document.ReadFromString(fmt.Sprint(file)) == nil && document.Root() != nil {
				return document.Root().FindElement(path) != nil
			}
			return strings.Contains(fmt.Sprint(file), path+":") // YAML
		}
		if slices.ContainsFunc(settings, func(name string) bool { return strings.HasPrefix(name+"/", path+"/") }) || slices.ContainsFunc(files, inFile) {
			return path
		}
	}
	return ""
}
