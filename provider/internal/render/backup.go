package render

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// A scheduled backup that hangs would hold back every later one.
const maxScheduledBackup = 23 * time.Hour

// transferSettings is the environment of transfer.sh.
func transferSettings(c *spec.Cluster, place spec.Place, databases []string) map[string]string {
	settings := map[string]string{
		"URL": place.URL(), "HOST": names.HostPrefix(c) + "0-0", "SHARDS": strconv.Itoa(c.Shards), "CLUSTER": "", "SECURE": strconv.FormatBool(c.RequiresTLS()),
		"DATABASES": strings.Join(databases, " "), "NOT_DATABASES": strings.Join(spec.NotUserDatabases, " "),
	}
	if c.Hosts() > 1 {
		settings["CLUSTER"] = c.ClusterName
	}
	return settings
}

func transferInputs(c *spec.Cluster, more ...rule.Path) []rule.Path {
	return slices.Concat(StoreInputs(c), more, []rule.Path{"clusterName", "shards", "replicas", "tls"})
}

func backupSettings(c *spec.Cluster) map[string]string {
	settings := transferSettings(c, c.BackupPlace(), c.Backup.Databases)
	settings["ID"] = ClusterID
	return settings
}

// prunePod deletes old backups. It may run only after a backup has succeeded.
func prunePod(c *spec.Cluster, jobs Jobs) corev1.PodSpec {
	place, retention := c.BackupPlace(), map[string]string{}
	if r := c.Backup.Retention; r != nil {
		retention["KEEP_LAST"], retention["DAYS"] = strconv.Itoa(r.KeepLast), "0"
		if r.Days != nil {
			retention["DAYS"] = strconv.Itoa(*r.Days)
		}
	}
	maps.Copy(retention, map[string]string{
		"BUCKET": place.Bucket, "PREFIX": place.Prefix, "ENDPOINT": place.Endpoint, "ID": ClusterID, "HOME": "/tmp",
		"AWS_DEFAULT_REGION": cmp.Or(place.Region, "us-east-1"),
		// Without the cluster's own login, the node's must not stand in.
		"AWS_EC2_METADATA_DISABLED": "true",
	})
	pod := jobs.pod("prune", retention, "prune")
	pod.Containers[0].Image = c.Backup.PruneImage
	admitToStore(&pod, c, "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
	return pod
}

func backupPod(c *spec.Cluster, jobs Jobs, scripts ...string) corev1.PodSpec {
	pod := jobs.pod("backup", backupSettings(c), append(scripts, "client", "store", "transfer", "backup")...)
	LogIn(&pod, c)
	return pod
}

func backupInputs(c *spec.Cluster) []rule.Path {
	return transferInputs(c, append([]rule.Path{"backup.databases", "backup.retention", "backup.pruneImage"}, authInputs...)...)
}

// BackupSchedule is the CronJob.
func BackupSchedule(c *spec.Cluster, marks *rule.Marks) Object {
	jobs := ServerJobs(c, marks)
	pod := prunePod(c, jobs)
	pod.InitContainers = backupPod(c, jobs).Containers
	o := object(&c.Home, "batch/v1", "CronJob", names.Backup(c))
	o.Content = from(tree{"spec": untyped(&batchv1.CronJobSpec{
		Schedule: *c.Backup.Schedule, TimeZone: &c.Backup.TimeZone, ConcurrencyPolicy: batchv1.ForbidConcurrent, Suspend: &c.Paused,
		// Without a deadline, a controller that has missed a hundred runs starts no more.
		StartingDeadlineSeconds: new(int64(time.Hour.Seconds())),
		JobTemplate:             batchv1.JobTemplateSpec{Spec: jobs.Spec(pod, maxScheduledBackup)},
	})}, slices.Concat(backupInputs(c), jobs.inputs(), []rule.Path{"backup.schedule", "backup.timeZone", "paused"})...)
	return o
}

// BackupRecord is the ConfigMap that says how the running cluster is backed up.
// It is written last, so the next update finds it as this one left the servers.
func BackupRecord(c *spec.Cluster) Object {
	data := backupSettings(c)
	if data["CAN_BACK_UP"] = "true"; c.Paused {
		data["CAN_BACK_UP"] = ""
	}
	return record(c, names.Backup(c), data, transferInputs(c, "backup.databases", "paused")...)
}

// RunRecord is written as soon as a runId has had its backup, so that an update which mends a failed one does not need another.
func RunRecord(c *spec.Cluster) Object {
	return record(c, names.BackupRun(c), map[string]string{"LAST_RUN": Sum(c.Backup.RunID)}, "backup.runId")
}

func record(c *spec.Cluster, name string, data map[string]string, reads ...rule.Path) Object {
	o := object(&c.Home, "v1", "ConfigMap", name)
	o.Annotations = keysAnnotation(data)
	o.Content = from(tree{"data": data}, reads...)
	return o
}

// readRecords gives a container those that exist. Its own variables win.
func readRecords(container *corev1.Container, c *spec.Cluster) {
	for _, name := range []string{names.Backup(c), names.BackupRun(c)} {
		container.EnvFrom = append(container.EnvFrom, corev1.EnvFromSource{ConfigMapRef: &corev1.ConfigMapEnvSource{
			LocalObjectReference: corev1.LocalObjectReference{Name: name}, Optional: new(true),
		}})
	}
	container.Env = append(container.Env, corev1.EnvVar{Name: "RUN", Value: Sum(c.Backup.RunID)})
}

// BackupFirst is the Job that takes the backup for a new runId before an update, as the servers stand.
func BackupFirst(c *spec.Cluster, marks *rule.Marks) Object {
	jobs := ServerJobs(c, marks)
	pod := jobs.pod("backup", nil, "backup-first", "client", "store", "transfer", "backup")
	// At the first update there is no Secret yet, and nothing to do.
	LogIn(&pod, c).Optional = new(true)
	readRecords(&pod.Containers[0], c)
	return jobs.Job(pod, c.Wait(), "backup.runId", "shards", "replicas")
}

// BackupLast is the Job that takes it after an update that began with no backups.
func BackupLast(c *spec.Cluster, marks *rule.Marks) Object {
	jobs := ServerJobs(c, marks)
	pod := backupPod(c, jobs, "backup-last")
	readRecords(&pod.Containers[0], c)
	return jobs.Job(pod, c.Wait(), append(backupInputs(c), "backup.runId")...)
}

// Prune is the Job that follows the backup for a runId. The CronJob has both in one pod, but Pulumi would not show an init container's failure.
func Prune(c *spec.Cluster, marks *rule.Marks) Object {
	jobs := ServerJobs(c, marks)
	pod := prunePod(c, jobs)
	pod.Containers[0].Env = append(pod.Containers[0].Env, corev1.EnvVar{Name: "RUN", Value: Sum(c.Backup.RunID)})
	return jobs.Job(pod, c.Wait(), append(backupInputs(c), "backup.runId")...)
}

// Restore is the Job that fills an empty cluster.
func Restore(c *spec.Cluster, marks *rule.Marks) Object {
	settings := transferSettings(c, c.RestorePlace(), c.Restore.Databases)
	settings["BACKUP"], settings["OWN_DATABASE"] = c.Restore.Backup, spec.OwnDatabase
	settings["SOURCE"] = Sum(c.RestorePlace().URL(), c.Restore.Backup, c.Restore.Databases)
	jobs := ServerJobs(c, marks)
	pod := jobs.pod("restore", settings, "client", "store", "transfer", "restore")
	LogIn(&pod, c)
	return jobs.Job(pod, c.Wait(), transferInputs(c, "restore")...)
}
