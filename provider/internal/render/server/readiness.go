package server

import (
	_ "embed"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

const (
	readyScript = spec.ConfigFolder + "pulumi-ready.sh"
	// ReadyScript is the path of the readiness script inside a pod.
	ReadyScript = ConfigRoot + readyScript
	lingerFile  = spec.ConfigFolder + "pulumi-linger.txt"
	// SQLUsersCopy is where each host keeps its copy of the users made by SQL that are stored in Keeper. sqlusers.sql says what it holds.
	SQLUsersCopy = spec.DataFolder + "/pulumi-sql-users.txt"
	// lingerSeconds is how long a replica goes on answering after its pod has left the Service, so that clients' DNS caches can forget it.
	lingerSeconds = 10
)

var (
	//go:embed ready.sh
	readyProgram string
	//go:embed ready.sql
	readyQuery string
	//go:embed loaded.sql
	loadedQuery string
	//go:embed sqlusers.sh
	usersProgram string
	//go:embed sqlusers.sql
	usersQuery string
)

// readinessFiles are what guardService's probe and hook read. A change to them restarts nothing.
// start.sh marks a new volume only if they are there, as only a cluster with a Keeper can fill it.
func readinessFiles(c *spec.Cluster) map[string]string {
	if !c.HasKeeper() {
		return nil
	}
	linger := 0
	if c.Replicas > 1 && !c.Paused {
		linger = lingerSeconds
	}
	files := map[string]string{
		readyScript: OwnSettingsScript() + usersProgram + readyProgram, spec.ConfigFolder + "pulumi-ready.sql": readyQuery, lingerFile: strconv.Itoa(linger),
		spec.ConfigFolder + "pulumi-loaded.sql": loadedQuery, spec.ConfigFolder + "pulumi-compatibility.txt": Compatibility(c),
	}
	if c.ReplicateSQLUsers {
		// A server takes only literal paths for system.zookeeper.
		files[spec.ConfigFolder+"pulumi-users.sql"] = strings.ReplaceAll(usersQuery, "ROOT", strings.TrimSuffix(names.Of(c).AccessPath(), "/"))
	}
	return files
}

func hasOwnReadiness(c *spec.Cluster) bool {
	return c.Probes.Readiness.Enabled && !overridesField(c, "readinessProbe", probeActions...)
}

// CheckReadiness refuses replicateSqlUsers without the package's own readiness probe. Only that probe notices if
// Keeper loses the row policies.
func CheckReadiness(check *rule.Check, c *spec.Cluster) {
	if check.Err() == nil && c.ReplicateSQLUsers && !hasOwnReadiness(c) {
		check.On("replicateSqlUsers", "shards", "replicas", "probes", "overrides").Refuse("needs the package's own readiness probe, which closes a host if Keeper loses " +
			"the row policies. Leave it enabled in probes.readiness and its action out of overrides.installation, or add replicateSqlUsers: false.")
	}
}

// guardService keeps a pod out of the Service until its host has caught up, and has it leave the Service before it stops.
func guardService(pod *corev1.PodSpec, c *spec.Cluster) {
	container := &pod.Containers[0]
	container.Env = append(container.Env, kube.EnvFromSecret("PULUMI_PROBE_PASSWORD", names.Of(c).InternalSecret(), JobsPasswordKey))
	// A probe or a hook can have only one action. So if overrides set one, ours is left out.
	if hasOwnReadiness(c) {
		patience := strconv.FormatFloat(float64(container.ReadinessProbe.TimeoutSeconds)*0.6, 'f', 1, 64)
		container.ReadinessProbe.ProbeHandler = corev1.ProbeHandler{Exec: &corev1.ExecAction{Command: []string{"sh", ReadyScript, pingURL(c), patience}}}
	}
	if !overridesField(c, "lifecycle", "preStop") {
		container.Lifecycle = &corev1.Lifecycle{PreStop: &corev1.LifecycleHandler{
			Exec: &corev1.ExecAction{Command: []string{"sh", "-c", "xargs sleep <" + ConfigRoot + lingerFile}},
		}}
	}
}
