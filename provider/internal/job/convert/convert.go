// Package convert has the Jobs that give each MergeTree table its Replicated engine, for replicateTables.
package convert

import (
	"embed"
	"slices"
	"strconv"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

//go:embed *.sh *.sql
var folder embed.FS

type checkSettings struct {
	Prefix   string `env:"HOST_PREFIX"`
	Replicas int    `env:"REPLICAS"`
	// MayLeaveRows is set if a token permits going from one host to several, whatever its tables are.
	MayLeaveRows bool   `env:"MAY_LEAVE_ROWS"`
	Token        string `env:"TOKEN"`
}

// Preflight only reads. It runs before the guard has recorded the new number of replicas, so that going back needs no token.
func Preflight(c *spec.Cluster, marks *rule.Marks) kube.Object {
	token := guard.Token{Path: "replicas", From: "1", To: strconv.Itoa(c.Replicas)}.String()
	jobs := lib.ForCluster(c, marks)
	given := checkSettings{names.Of(c).HostPrefix(), c.Replicas, slices.Contains(c.AllowChanges, token), token}
	pod := jobs.Pod("convert-preflight", lib.BuildFrom(folder, "preflight.sh", given))
	jobs.LogInIfThere(&pod, spec.JobsUser)
	lib.TrustFormerCA(&pod)
	lib.MountLive(&pod, "live", names.Of(c).LiveConfig())
	lib.ReadRecords(&pod, names.Of(c).Converted())
	return jobs.Job(pod, c.Timeout.Or(lib.ShortWait), "clusterName", "replicas", "allowChanges")
}

type settings struct {
	lib.Rollout
	Secure bool `env:"SECURE"`
}

// Job converts, unless Record shows that this was done for as many replicas.
func Job(c *spec.Cluster, marks *rule.Marks) kube.Object {
	jobs := lib.ForCluster(c, marks)
	pod := jobs.Pod("convert", lib.Build(folder, settings{lib.RolloutOf(c), c.RequiresTLS()}))
	lib.ReadRecords(&pod, names.Of(c).Converted())
	return jobs.ChangingJob(pod, c, server.InstallationInputs(c)...)
}

// Record says for how many replicas the tables have been converted. Inserts fail during a conversion, so no other update may start one.
func Record(c *spec.Cluster) kube.Object {
	return lib.Record(c, names.Of(c).Converted(), map[string]string{"CONVERTED_FOR": strconv.Itoa(c.Replicas)}, "replicas")
}
