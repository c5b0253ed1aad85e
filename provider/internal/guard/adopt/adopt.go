// Package adopt finds the guard's facts for an installation that this package did not create. It does no I/O of its own.
//
// It goes by the existing pods, StatefulSets and claims, because an installation's spec has many ways to say the same thing.
package adopt

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Reader returns an object of the installation's namespace, or nil if it cannot tell.
type Reader func(kind, name string) map[string]any

// Found is an existing cluster.
type Found struct {
	// Facts has a set for each host and each Keeper member, which need not be alike.
	Facts []map[string]string
	// HasKeeper is set if the cluster already uses the Keeper that the inputs would manage.
	HasKeeper bool
}

// installation is as much of a ClickHouseInstallation or ClickHouseKeeperInstallation as matters here.
type installation struct {
	Spec struct {
		Configuration struct {
			Files     map[string]any
			Zookeeper zookeeper
			Clusters  []struct {
				Zookeeper zookeeper
				Layout    struct{ Shards []shard }
			}
		}
		Templates struct{ VolumeClaimTemplates []claimTemplate }
	}
	Status struct{ Pods, UsedTemplates []any }
}

func refuse(format string, args ...any) error {
	return rule.Problems{{Path: "adoptExisting", Reason: fmt.Sprintf(format, args...)}}
}

// Cluster finds the facts of the existing installation with the cluster's name. An error is a refusal that no allowChanges token can lift.
func Cluster(c *spec.Cluster, read Reader) (Found, error) {
	object := read("ClickHouseInstallation", c.Name)
	if object == nil {
		return Found{}, nil
	}
	live := spec.As[installation](object)
	hosts, err := readHosts(&live, "chi-"+c.Name+"-", spec.DataFolder, c.Storage.StorageClassName, read)
	if err != nil {
		return Found{}, err
	}
	config, keeper := configOf(object["spec"]), live.keeper()
	if err := cmp.Or(keeper.check(c), live.checkShards(hosts)); err != nil {
		return Found{}, err
	}
	shared, found := live.storageFacts(config, hosts), Found{}
	shared["replicateSqlUsers"] = config.replicatesUsers(c)
	switch {
	case config.first("zookeeper", "keeper", "keeper_server") != "":
		shared["keeper"] = guard.Custom
	case keeper.String() != "":
		shared["keeper"], shared["keeper.external.root"] = keeper.String(), "/"+strings.Trim(keeper.Root, "/")
		if found.HasKeeper = c.ManagedKeeper() != nil && keeper.isOwn(c); found.HasKeeper {
			shared["keeper"] = "managed"
		}
	default:
		shared["keeper"] = ""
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
	if setting := configOf(object["spec"]).first(spec.KeeperDataSettings...); setting != "" {
		return nil, refuse("the Keeper sets %s, and without that would not find its data. %s", setting, remedy)
	}
	members, err := readHosts(&live, "chk-"+k.Name+"-", spec.KeeperDataFolder, k.Storage.StorageClassName, read)
	for _, member := range members {
		if member.claim != spec.KeeperClaimName {
			return nil, refuse("the Keeper's volumes are not from a claim template named data, so it would start empty. %s", remedy)
		}
		if member.mountsConfig {
			return nil, refuse("the Keeper mounts configuration of its own, which may say where its data is. %s", remedy)
		}
		facts := member.facts("keeper.")
		facts["deletionPolicy"] = member.deletionPolicy
		all = append(all, facts)
	}
	return all, err
}

// storageFacts finds where the tables are stored. Storage that was configured by hand is guard.Custom, as no inputs are known to reproduce it.
func (i *installation) storageFacts(config config, hosts []*host) map[string]string {
	facts := map[string]string{"storage.mode": string(spec.ModePVC)}
	if record, ok := i.Spec.Configuration.Files[spec.StorageRecordFile].(string); ok {
		maps.Copy(facts, guard.ReadVolumeRecord(record))
	} else if config.first(spec.ServerDataSettings...) != "" || len(i.Status.UsedTemplates) > 0 ||
		slices.ContainsFunc(hosts, func(h *host) bool { return h.mountsConfig }) {
		facts["storage.mode"] = guard.Custom
	}
	return facts
}
