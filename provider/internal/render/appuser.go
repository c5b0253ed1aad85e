package render

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

func appUserInputs(u *spec.AppUser) []rule.Path { return append(accountInputs(u.Account()), "cluster") }

// UserFile is the whole of a ClickHouseUser, as one key of the installation, which only one field manager can own.
func UserFile(u *spec.AppUser, hash, owner, taskID string) From[string] {
	own := access{tree{}, tree{}, tree{}}
	own.add(u.Target(), u.Account(), hash, spec.Settings{})
	own.profiles[names.Mark(u.Name)+"/log_comment"] = "owner=" + owner + " " + taskID
	return from(own.file(), appUserInputs(u)...)
}

// UserDraft is that file before a password or a revision is known.
func UserDraft(u *spec.AppUser) From[string] { return UserFile(u, lockedHash, "", "") }

// UserPatch puts the file into the cluster's installation.
func UserPatch(u *spec.AppUser) Object {
	o := installationPatch(&u.Target().Home)
	o.Content = from(tree{"spec": tree{"configuration": tree{"files": tree{names.UserFile(u.Name): UserFileText}}}}, appUserInputs(u)...)
	return o
}

// UserSource names the Secret that the password follows. It is only read.
func UserSource(u *spec.AppUser) Object {
	source := names.PasswordSource(u)
	return Object{
		APIVersion: "v1", Kind: "Secret", Name: from(source.Name, "passwordSource.name", "passwordSource.key"),
		Namespace: from(source.Namespace, "passwordSource.namespace", "connectionSecret.namespace", "cluster"),
	}
}

// attachedJobs work on a cluster that is known by its ref.
func attachedJobs(r *spec.Attached, hideDetails bool) Jobs {
	c := r.Target()
	return Jobs{home: &c.Home, image: c.Image, given: c.Pod, reference: PinnedImage, reads: []rule.Path{"cluster"}, hideDetails: hideDetails}
}

// attachedPod logs in as the cluster's Jobs do. Without their Secret it starts all the same, to say that the cluster is gone.
func attachedPod(r *spec.Attached, jobs Jobs, name string, env map[string]string, scripts ...string) corev1.PodSpec {
	c := r.Target()
	env["NAME"], env["NAMESPACE"], env["CLUSTER_ID"] = c.Name, c.Namespace, r.ClusterID()
	env["TIMEOUT"], env["SECURE"] = strconv.Itoa(int(r.Wait().Seconds())), strconv.FormatBool(c.RequiresTLS())
	pod := jobs.pod(name, env, slices.Concat([]string{"attached"}, scripts)...)
	LogIn(&pod, c).Optional = new(true)
	return pod
}

// UserPreflight returns the Job that loads the user beside those that the servers have, and the ConfigMap that it reads.
func UserPreflight(u *spec.AppUser, marks *rule.Marks) (configMap, check Object) {
	c, files := u.Target(), ScratchServerFiles()
	files["draft.xml"] = UserDraft(u).Value
	jobs := attachedJobs(&u.Attached, marks.Secret.Touches(accountInputs(u.Account())...))
	pod := attachedPod(&u.Attached, jobs, "preflight", map[string]string{
		"USER_NAME": u.Name, "OWNER": Owner, "PROFILE": u.Profile, "QUOTA": u.Quota, "HOST": names.ServiceHost(c),
		// A provider with enableConfigMapMutable keeps the ConfigMap's name when its files change.
		"FILES": Sum(files),
	}, "client", "server", "user-preflight")
	MountLive(&pod, "live", names.LiveUsers(c))
	MountLive(&pod, "live-config", names.LiveConfig(c))
	configMap = MountScratchServer(&pod, &c.Home, files, appUserInputs(u))
	return configMap, jobs.Job(pod, min(u.Wait(), ShortWait), appUserInputs(u)...)
}

// UserVerify is the Job that waits until every host has loaded this revision of the user.
func UserVerify(u *spec.AppUser) Object {
	jobs := attachedJobs(&u.Attached, false)
	pod := attachedPod(&u.Attached, jobs, "verify", map[string]string{
		"MARK": names.Mark(u.Name), "TASK_ID": TaskID, "APPLIED": Applied,
	}, "client", "kubernetes", "user-verify")
	AsVerifier(&pod, u.Target())
	return jobs.Job(pod, u.Wait()+JobMargin, "name")
}
