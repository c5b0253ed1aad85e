package step

import (
	"context"
	"errors"
	"slices"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/mend"
)

// Tables is what the tasks that change tables know of the inputs.
type Tables struct {
	IsSecure     bool     `json:"isSecure,omitempty"`
	HasKeeper    bool     `json:"hasKeeper,omitempty"`
	Converts     bool     `json:"converts,omitempty"`
	IsFirst      bool     `json:"isFirst,omitempty"`
	AllowChanges []string `json:"allowChanges,omitempty"`
	// Databases has the path in Keeper of each Replicated database that the inputs declare. Keeper may have records there even if no
	// host has the database any more.
	Databases map[string]string `json:"databases,omitempty"`
}

// clusterOf describes the hosts from their pods and PVCs alone. It sends no query to them.
func (t Tables) clusterOf(l catalog.Layout, found catalog.Workload, hosts []string) *mend.Cluster {
	claims := map[string]bool{}
	for _, claim := range found.Claims {
		claims[claim.Name] = true
	}
	c := &mend.Cluster{
		Wanted:   mend.Wanted{Layout: l, HasKeeper: t.HasKeeper, Converts: t.Converts, Allowed: t.AllowChanges, IsFirst: t.IsFirst},
		HasClaim: func(host string) bool { return claims[l.ClaimOf(host)] },
	}
	for _, name := range hosts {
		pod := found.Pod(name)
		h := &mend.Host{Name: name, HasVolume: c.HasClaim(name), Serves: pod.IsReady() && pod.FollowsVolume()}
		if pod != nil {
			h.Pod, h.IsRetired = string(pod.UID), pod.Annotations[retiredKey] != ""
		}
		if !pod.RunsServer() {
			h.Err = errNoServer
		}
		c.Hosts = append(c.Hosts, h)
	}
	return c
}

var errNoServer = errors.New("it has no running server")

// look calls read on the hosts in parallel. A host that fails gets Err, and later calls skip it.
func look(servers *catalog.Servers, hosts []*mend.Host, read func(*mend.Host, live.SQL) error) {
	byName, names := map[string]*mend.Host{}, []string{}
	for _, h := range hosts {
		if h.Err == nil {
			byName[h.Name], names = h, append(names, h.Name)
		}
	}
	for _, answer := range catalog.Each(names, func(name string) (any, error) { return nil, read(byName[name], servers.Host(name)) }) {
		if answer.Err != nil {
			byName[answer.Host].Holdings, byName[answer.Host].Err = nil, answer.Err
		}
	}
}

func lookAtHoldings(ctx context.Context, servers *catalog.Servers, hosts []*mend.Host, sight catalog.Sight) {
	look(servers, hosts, func(h *mend.Host, server live.SQL) (err error) {
		h.Holdings, err = catalog.ReadHoldings(ctx, server, sight)
		return err
	})
}

func lookAtNodes(ctx context.Context, servers *catalog.Servers, c *mend.Cluster, pathsOf func(*mend.Host) []string) {
	paths := map[*mend.Host][]string{}
	for _, h := range c.Hosts {
		paths[h] = pathsOf(h)
	}
	look(servers, c.Hosts, func(h *mend.Host, server live.SQL) (err error) {
		h.Nodes, err = catalog.ReadNodes(ctx, server, paths[h])
		return err
	})
}

// see reads what mend.Cluster.Next needs. A healthy cluster gets only the first, cheap reading, which includes no definitions and no parts.
func (t Tables) see(ctx context.Context, servers *catalog.Servers, c *mend.Cluster, m *mend.Memory) {
	lookAtHoldings(ctx, servers, c.Hosts, catalog.Sight{HasKeeper: t.HasKeeper})
	closer := c.Closer(m)
	lookAtHoldings(ctx, servers, closer, catalog.Sight{HasKeeper: t.HasKeeper, IsClose: true, FindsUnheard: t.Converts})
	look(servers, closer, func(h *mend.Host, server live.SQL) error {
		for name, path := range t.Databases {
			if h.State != catalog.New || slices.ContainsFunc(h.Databases, func(database *catalog.Held) bool { return database.Database == name }) {
				continue
			}
			tables, err := catalog.ReadRecorded(ctx, server, name, path)
			if err != nil {
				return err
			}
			database := &catalog.Held{Table: catalog.Table{Database: name}, Engine: "Replicated", EngineFull: replicatedAt(path)}
			h.Declared = append(append(h.Declared, database), tables...)
		}
		return nil
	})
	lookAtNodes(ctx, servers, c, c.Paths)
}
