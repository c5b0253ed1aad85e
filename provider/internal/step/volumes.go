package step

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/mend"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/relocate"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// moveKey is the annotation in which the Lease stores a relocate.Move. On the copy Job, it holds that move's StoppedAt.
const moveKey = spec.LabelPrefix + "move"

// MoveVolumes comes before the installation changes. It moves each host in turn to the class, the size and the zone of the inputs.
type MoveVolumes struct {
	relocate.Volumes
	Tables  Tables   `json:"tables"`
	RerunOn []string `json:"rerunOn"`
}

// moveRights are needed only by an update that moves data.
var moveRights = []live.Right{
	{Verb: "get", Kind: live.Volumes}, {Verb: "patch", Kind: live.Volumes}, {Verb: "create", Kind: live.Claims}, {Verb: "delete", Kind: live.Claims},
	{Verb: "get", Kind: live.Claims}, {Verb: "get", Kind: live.StatefulSets}, {Verb: "patch", Kind: live.StatefulSets},
}

func copyJobOf(host string) string { return host + "-copy" }

// see reads the state that the next action is planned from. It reads PersistentVolumes only if a move may be due.
func (t MoveVolumes) see(ctx context.Context, k *live.Kube, found catalog.Workload, watch *jobWatch) (s relocate.Scene, err error) {
	s = relocate.Scene{Workload: found, Volumes: map[string]*corev1.PersistentVolume{}}
	if err := readNote(ctx, k, found.Installation, moveKey, &s.Move); err != nil {
		return s, err
	}
	var volumes []string
	for _, need := range t.Suspects(s) {
		volumes = append(volumes, s.Claim(t.Layout, need.Host).Spec.VolumeName)
	}
	if m := s.Move; m != nil {
		var job *batchv1.Job
		var errs [3]error
		s.Set, errs[0] = live.Find[catalog.StatefulSet](ctx, k, live.StatefulSets, m.Host)
		s.Next, errs[1] = live.Find[corev1.PersistentVolumeClaim](ctx, k, live.Claims, t.NextClaim(m.Host))
		job, errs[2] = live.Find[batchv1.Job](ctx, k, live.Jobs, copyJobOf(m.Host))
		if err := errors.Join(errs[:]...); err != nil {
			return s, err
		}
		if volumes = append(volumes, m.Old.Name, m.New.Name); s.Next != nil {
			volumes = append(volumes, s.Next.Spec.VolumeName)
		}
		if job != nil {
			p, err := watch.look(ctx, k, job.Name)
			if s.Copy, s.CopyHas = (&relocate.Copy{StoppedAt: job.Annotations[moveKey]}), p.WaitsFor; err != nil {
				return s, err
			}
		}
	}
	for _, name := range volumes {
		if name != "" && s.Volumes[name] == nil && err == nil {
			s.Volumes[name], err = live.Find[corev1.PersistentVolume](ctx, k, live.Volumes, name)
		}
	}
	return s, err
}

// obstruct returns why the moves cannot work, or "". It runs before any host is stopped. A host that is down cannot report its size, so it
// passes, and its copy fails later if the data does not fit.
func (t MoveVolumes) obstruct(ctx context.Context, r *Run, s relocate.Scene, needs []relocate.Need) (string, error) {
	if !slices.ContainsFunc(needs, func(n relocate.Need) bool { return n.IsSmaller || n.IsPin }) {
		return "", nil
	}
	servers, err := r.logIn(ctx, t.Name, s.Installation.Spec.RequiresTLS())
	if err != nil {
		return "", err
	}
	for _, need := range needs {
		if used, err := catalog.ReadUsedBytes(ctx, servers.Host(need.Host)); err == nil && need.IsSmaller && t.Overflows(need.Host, used) != "" {
			return t.Overflows(need.Host, used), nil
		}
		if !need.IsPin {
			continue
		}
		c := t.Tables.clusterOf(t.Layout, s.Workload, []string{need.Host, t.Peers(s, need.Host)[0]})
		lookAtHoldings(ctx, servers, c.Hosts, catalog.Sight{HasKeeper: t.Tables.HasKeeper, IsClose: true})
		if problem := strands(ctx, servers, c.Hosts[0], c.Hosts[1]); problem != "" {
			return problem, nil
		}
	}
	return "", nil
}

func strands(ctx context.Context, servers *catalog.Servers, host, peer *mend.Host) string {
	made, err := catalog.ReadMadeOnDisk(ctx, servers.Host(host.Name))
	if err != nil || host.Err != nil || peer.Err != nil {
		return fmt.Sprintf("zones: %s and %s must both answer, to show that one can be filled from the other. Get them running, and then change zones", host.Name, peer.Name)
	}
	return relocate.Strands(host.Name, host.Holdings, peer.Holdings, made)
}

// Apply implements the task.
func (t MoveVolumes) Apply(ctx context.Context, r *Run) error {
	changes, end := r.startChanges(ctx, t.Name)
	defer end()
	m := moving{MoveVolumes: t, changer: changes}
	return r.until(ctx, t.Prefix, func() (plan.Plan, error) { return m.round(ctx) })
}

type moving struct {
	MoveVolumes
	*changer
	copying jobWatch
	filling *mending
}

func (m *moving) round(ctx context.Context) (plan.Plan, error) {
	found, err := catalog.ReadWorkload(ctx, m.Kube, m.Layout)
	if err != nil || found.Installation == nil || !found.Installation.Spec.HasOwnLogin() {
		return plan.Plan{}, err
	}
	m.copying.role = "that copies the volume"
	s, err := m.see(ctx, m.Kube, found, &m.copying)
	if err != nil {
		return plan.Plan{}, err
	}
	a := m.Next(s)
	if a.Verb == relocate.Wait && s.Move == nil {
		// The operator may be stuck on another host's claim, which has no class and never bound. The move would wait for it in vain.
		return plan.Plan{WaitsFor: a.Obstacle, Actions: plan.GiveClasses(plan.Wanted{Class: m.Class}, found)}, nil
	}
	// If the Lease was not held while the state was read, another update may have changed that state. So read it again.
	wasHeld := m.lease.isHeld(m.lookedAt)
	if o, err := m.begin(ctx, found.Installation); o != nil || err != nil || !wasHeld {
		return plan.Plan{WaitsFor: orNext(o, "Moving the data")}, err
	}
	switch a.Verb {
	case relocate.Wait:
		return plan.Plan{WaitsFor: a.Obstacle}, nil
	case relocate.Retire:
		return m.retire(ctx, s)
	case relocate.Fill:
		return m.fill(ctx, s)
	}
	if s.Move == nil {
		if problem, err := m.obstruct(ctx, m.Run, s, m.Movable(s)); problem != "" || err != nil {
			return plan.Plan{WaitsFor: refused(problem)}, err
		}
		m.memory, m.filling, m.copying = mend.NewMemory(m.lease.holder+a.Move.Host), nil, jobWatch{}
	}
	return plan.Plan{WaitsFor: orNext(a.Obstacle, "Moving the data")}, m.perform(ctx, s, a)
}

// orNext returns an obstacle, or else has the next look follow at once.
func orNext(o *plan.Obstacle, what string) *plan.Obstacle {
	if o != nil {
		return o
	}
	return &plan.Obstacle{What: what, IsUnderWay: true}
}

func (m *moving) perform(ctx context.Context, s relocate.Scene, a relocate.Action) error {
	patchSet := func(fields tree) error {
		return m.Kube.Patch(ctx, live.StatefulSets, s.Set.Name, tree{"spec": fields})
	}
	switch a.Verb {
	case relocate.Record:
		if a.Warning != "" {
			if err := m.lease.record(ctx, nil, []string{a.Warning}); err != nil {
				return err
			}
		}
		return m.lease.note(ctx, moveKey, a.Move)
	case relocate.Scale:
		return patchSet(tree{"replicas": a.Replicas})
	case relocate.Pin:
		// A merge patch keeps each field that it does not name.
		affinity := tree{"requiredDuringSchedulingIgnoredDuringExecution": nil, "preferredDuringSchedulingIgnoredDuringExecution": nil}
		_ = json.Unmarshal([]byte(asJSON(a.Affinity)), &affinity) // it is ours
		return patchSet(tree{"template": tree{"spec": tree{"affinity": tree{"nodeAffinity": affinity}}}})
	case relocate.CreateClaim:
		a.Claim.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "PersistentVolumeClaim"}
		return ignoreExisting(m.Kube.Create(ctx, live.Claims, a.Claim))
	case relocate.DeleteClaim:
		return m.Kube.Delete(ctx, live.Claims, a.Claim.Name, a.Claim.UID)
	case relocate.SetPolicy:
		return m.Kube.Patch(ctx, live.Volumes, a.Volume.Name, tree{"spec": tree{"persistentVolumeReclaimPolicy": a.Volume.Policy}})
	case relocate.Reserve:
		return m.Kube.Patch(ctx, live.Volumes, a.Volume.Name, tree{"spec": tree{"claimRef": tree{"name": a.Claim.Name, "uid": nil, "resourceVersion": nil}}})
	case relocate.StartCopy:
		m.copying = jobWatch{}
		return ignoreExisting(m.Kube.Create(ctx, live.Jobs, copyJob(s, m.Layout, m.NextClaim(s.Move.Host))))
	default:
		job, err := live.Find[batchv1.Job](ctx, m.Kube, live.Jobs, copyJobOf(s.Move.Host))
		if job == nil {
			return err
		}
		return m.Kube.Delete(ctx, live.Jobs, job.Name, job.UID)
	}
}

func ignoreExisting(err error) error {
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

// copyScript copies the top-level entries and not the root, because the pod may not change the attributes of a volume's root. A single cp
// keeps the hard links between entries. The script then reads both volumes again, and compares every name and every file's content.
const copyScript = `set -eu
each() { find . -mindepth 1 -maxdepth 1 ! -name lost+found -exec "$@"; }
list() { cd "$1" && find . -path ./lost+found -prune -o ! -type f -print -o -exec md5sum {} + >"$2" && LC_ALL=C sort -o "$2" "$2"; }
cd /new
each rm -rf {} +
cd /old
each sh -c 'cp -a "$@" /new/' sh {} +
sync
list /old /tmp/old
list /new /tmp/new
[ -s /tmp/old ] && [ "$(md5sum </tmp/old)" = "$(md5sum </tmp/new)" ] || { echo "The copy differs from the original." && exit 1; }`

// copyJob returns the Job that copies a host's volume. It has the host's placement, security context and image.
func copyJob(s relocate.Scene, l catalog.Layout, next string) *batchv1.Job {
	own := s.Set.Spec.Template.Spec
	server := own.Containers[max(slices.IndexFunc(own.Containers, func(c corev1.Container) bool { return c.Name == spec.ServerContainer }), 0)]
	pod := corev1.PodSpec{
		RestartPolicy: corev1.RestartPolicyNever, AutomountServiceAccountToken: new(false), SecurityContext: own.SecurityContext, ImagePullSecrets: own.ImagePullSecrets,
		NodeSelector: own.NodeSelector, Tolerations: own.Tolerations, Affinity: &corev1.Affinity{NodeAffinity: s.Set.NodeAffinity()}, PriorityClassName: own.PriorityClassName,
		Containers: []corev1.Container{{
			Name: "copy", Image: server.Image, ImagePullPolicy: server.ImagePullPolicy, Command: []string{"sh", "-c", copyScript}, SecurityContext: server.SecurityContext,
			// The stopped server has freed this much, on its node and in any quota.
			Resources: server.Resources, TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
		}},
	}
	kube.Mount(&pod, "old", "/old", corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: l.ClaimOf(s.Move.Host)}})
	kube.Mount(&pod, "new", "/new", corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: next}})
	kube.Mount(&pod, "tmp", "/tmp", kube.EmptyDir())
	labels, annotations := kube.OutsideMesh()
	for key, value := range s.Set.Spec.Template.Labels {
		// With the operator's labels, the pod would count as a server.
		if !strings.Contains(key, "altinity.com/") {
			labels[key] = value
		}
	}
	return &batchv1.Job{
		TypeMeta:   metav1.TypeMeta{APIVersion: "batch/v1", Kind: "Job"},
		ObjectMeta: metav1.ObjectMeta{Name: copyJobOf(s.Move.Host), Annotations: map[string]string{moveKey: s.Move.StoppedAt}},
		Spec:       batchv1.JobSpec{BackoffLimit: new(int32(0)), Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels, Annotations: annotations}, Spec: pod}},
	}
}

// running returns the layout and the Tables of the servers as they run now, before this update's edits.
func (m *moving) running(s relocate.Scene) (catalog.Layout, Tables) {
	layout, tables, running := m.Layout, m.Tables, &s.Installation.Spec
	layout.Shards, layout.Replicas = running.Counts()
	tables.IsSecure, tables.HasKeeper, tables.Converts = running.RequiresTLS(), running.KeeperHosts() != nil, false
	return layout, tables
}

// retire takes the host out of the Service, and proves that a peer has its parts.
func (m *moving) retire(ctx context.Context, s relocate.Scene) (plan.Plan, error) {
	layout, tables := m.running(s)
	c := tables.clusterOf(layout, s.Workload, append([]string{s.Move.Host}, m.Peers(s, s.Move.Host)...))
	c.Leaver = s.Move.Host
	p, err := m.retireLeavers(ctx, c, tables.IsSecure, func(servers *catalog.Servers) string {
		if c.Hosts[0].Err != nil {
			return ""
		}
		return strands(ctx, servers, c.Hosts[0], c.Hosts[1])
	})
	if err != nil || !p.IsDone() {
		return p, err
	}
	s.Move.IsRetired = true
	return plan.Plan{WaitsFor: orNext(nil, "Moving the data")}, m.lease.note(ctx, moveKey, s.Move)
}

// fill runs one round of Mend to fill the moved host. It uses the revision that the installation has now, as
// the new one is not applied yet.
func (m *moving) fill(ctx context.Context, s relocate.Scene) (plan.Plan, error) {
	if m.filling == nil {
		layout, tables := m.running(s)
		wanted := plan.Wanted{Layout: layout, Namespace: m.Kube.Namespace, TaskID: s.Installation.Spec.TaskID, Size: "0"}
		wanted.PodDigest = (&catalog.Pod{Pod: corev1.Pod{Spec: s.Set.Spec.Template.Spec}}).Digest()
		m.filling = &mending{Mend: Mend{Wanted: wanted, Tables: tables}, changer: m.changer, watch: rolloutWatch{wanted: wanted}}
	}
	p, err := m.filling.round(ctx)
	if p.IsDone() {
		p.WaitsFor = &plan.Obstacle{What: s.Move.Host + " is not ready yet", MayHaveEvent: true}
	}
	return p, err
}
