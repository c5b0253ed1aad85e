package render

import (
	"strconv"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Databases is the Job that creates the databases on every host.
func Databases(c *spec.Cluster, marks *rule.Marks) Object {
	var entries []string
	for _, d := range c.Databases {
		entries = append(entries, d.Name+":"+string(*d.Engine))
	}
	jobs := ServerJobs(c, marks)
	pod := jobs.pod("databases", map[string]string{
		"DATABASES": strings.Join(entries, " "), "COLLECTION": spec.ClusterCollection, "NAME": c.Name, "SECURE": strconv.FormatBool(c.RequiresTLS()),
		"HOST_PREFIX": names.HostPrefix(c), "SHARDS": strconv.Itoa(c.Shards), "REPLICAS": strconv.Itoa(c.Replicas),
		// After either, a host may be on a new volume.
		"VOLUMES": Sum(c.ReconcileID, c.Storage.ClaimName),
	}, "client", "databases")
	LogIn(&pod, c)
	return jobs.Job(pod, c.Wait(), "databases", "clusterName", "shards", "replicas", "reconcileId", "storage.claimName")
}
