package render

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/beevik/etree"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Kubernetes retries a pull for ever, so a missing image shows only at the deadline. This default leaves time for a new node.
const shortWait = 5 * time.Minute

// Preflight returns the Job that loads the configuration in the target image, and the ConfigMap that it reads.
func Preflight(c *spec.Cluster, marks *rule.Marks) (configMap, check Object) {
	env, scripts := map[string]string{interserverVariable: "unused", "ADOPT": strconv.FormatBool(c.AdoptExisting)}, []string{"passwords", "rehearse", "preflight"}
	// What the scripts read is always set, or pod.env could set it.
	for _, variable := range []string{"USER_NAMES", "SHARDS", "REPLICAS", "STORAGE_URL", "BACKUP_URL", "RESTORE_URL"} {
		env[variable] = ""
	}
	for _, a := range c.Accounts() {
		env["USER_NAMES"] += a.Name + " "
	}
	for purpose, place := range places(c) {
		env[strings.ToUpper(purpose)+"_URL"] = place.URL()
	}
	if len(places(c)) > 0 {
		scripts = append(scripts, "bucket")
	}
	reads := []rule.Path{"objectStore.auth", "objectStore.kmsKeyArn", "pod", "adoptExisting"}
	if c.RequiresTLS() {
		reads = append(reads, "clusterName", "shards", "replicas")
		env["HOST_PREFIX"], env["SHARDS"], env["REPLICAS"] = names.HostPrefix(c), strconv.Itoa(c.Shards), strconv.Itoa(c.Replicas)
	}
	if UsesRole(c) {
		env["POLICIES"] = Sum(Policy(c).Value, TrustPolicy(c).Value)
	}
	jobs := serverJobs(c, marks)
	pod := jobs.pod("preflight", env, scripts...)
	configMap = mountConfig(&pod, &c.Home, preflightFiles(c), configInputs(c))
	mountLive(&pod, "live", names.LiveUsers(c))
	mountPasswords(&pod.Containers[0], c)
	admitToStore(&pod, c, keyIDVariable, secretKeyVariable)
	mountCertificate(&pod, c)
	rehearsePod(&pod, c.Pod)

	job := jobs.spec(pod, c.Timeout.Or(shortWait))
	if UsesRole(c) {
		// bucket.sh asks for another pod with an exit code of its own. Four more take about two and a half minutes.
		job.BackoffLimit = new(int32(4))
		job.PodFailurePolicy.Rules = append(job.PodFailurePolicy.Rules, batchv1.PodFailurePolicyRule{
			Action:      batchv1.PodFailurePolicyActionFailJob,
			OnExitCodes: &batchv1.PodFailurePolicyOnExitCodesRequirement{Operator: batchv1.PodFailurePolicyOnExitCodesOpIn, Values: []int32{1}},
		})
	}
	return configMap, jobs.object(job, slices.Concat(configInputs(c), mountedInputs(c), reads)...)
}

// mountConfig makes files a pod's whole configuration folder, and returns the ConfigMap that holds them.
func mountConfig(pod *corev1.PodSpec, home *spec.Home, files map[string]string, reads []rule.Path) Object {
	data := map[string]string{}
	volume := corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: MountedFiles}}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		key := strings.Replace(path, "/", "_", 1)
		data[key] = files[path]
		volume.Items = append(volume.Items, corev1.KeyToPath{Key: key, Path: path})
	}
	mount(pod, spec.OwnVolumePrefix+"config", strings.TrimSuffix(configRoot, "/"), corev1.VolumeSource{ConfigMap: &volume})
	// A provider with enableConfigMapMutable keeps the ConfigMap's name when its files change.
	pod.Containers[0].Env = append(pod.Containers[0].Env, corev1.EnvVar{Name: "FILES", Value: Sum(files)})

	configMap := object(home, "v1", "ConfigMap", "")
	configMap.Name.Reads = nil
	configMap.Content = from(tree{"data": data}, reads...)
	return configMap
}

// preflightFiles is a whole configuration folder. It replaces the image's, which is written for a server.
func preflightFiles(c *spec.Cluster) map[string]string {
	local, logs := *c, *c.SystemLogs
	logs.StoragePolicy, local.SystemLogs = spec.LocalPolicy, &logs
	config := serverConfig(&local)
	files := config.files
	// A disk may be opened by its server alone. bucket.sh tries the same logins under a scratch key.
	delete(files, storageFile)
	delete(files, directoriesFile)
	delete(config.settings, policySetting)
	files["bucket.xml"] = xmlFile(func(root *etree.Element) { addEndpoints(root, c, places(c), "storage", "backup", "restore") })
	files[spec.ConfigFolder+"chop-generated-settings.xml"] = settingsFile(config.settings)
	files["config.xml"] = settingsFile(nil)
	maps.Copy(files, rehearsalFiles())
	files[spec.UsersFolder+"chop-generated-users.xml"] = declaredAccess(c, locked).file()
	files["logs.sql"] = logRehearsal(&local) + "SELECT version();\n"
	// Only a name with no section can be compared with the server's own lists.
	files["settings.txt"] = strings.Join(slices.DeleteFunc(c.ServerSettings.Names(), func(name string) bool {
		return strings.Contains(name, "/")
	}), " ")
	return files
}

// rehearsalFiles stand in for the image's users.xml, and let the engine's own session in whatever the users' files say.
func rehearsalFiles() map[string]string {
	return map[string]string{
		"users.xml": settingsFile(map[string]string{"profiles/default": "", "profiles/readonly/readonly": "1", "quotas/default": ""}),
		spec.UsersFolder + "zz-session.xml": xmlFile(func(root *etree.Element) {
			session := elementAt(root, "users/default")
			session.CreateAttr("replace", "1")
			addPaths(session, "", tree{"password": "", "networks/ip": "::/0", "profile": "default", "access_management": "1"})
		}),
	}
}

// mountLive shows a preflight one of the folders that the servers have now, if there are servers.
func mountLive(pod *corev1.PodSpec, folder, configMap string) {
	mount(pod, spec.OwnVolumePrefix+folder, "/"+folder, corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{
		LocalObjectReference: corev1.LocalObjectReference{Name: configMap}, Optional: new(true),
	}})
}
