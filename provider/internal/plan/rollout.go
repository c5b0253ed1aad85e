package plan

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Circumstances are what a step knows beside the objects in Kubernetes.
type Circumstances struct {
	// Crash is set if a server that had this revision's files has crashed during the wait.
	Crash *catalog.Crash
	// IsMending is set while a Step fills a host. The operator gives up on a host that is not ready in time, and goes on by itself once it is.
	IsMending bool
	// AwaitsUndoing is set while the status is still that of a hand edit which this update undoes. The operator may yet restart a server for it.
	AwaitsUndoing bool
}

// Rollout waits until the operator has completed a revision of the servers, and each host has its pod and its volume.
func Rollout(w Wanted, found catalog.Workload, known Circumstances) Plan {
	p := rollout(w, found, known)
	p.Actions = GiveClasses(w, found)
	return p
}

func rollout(w Wanted, found catalog.Workload, known Circumstances) Plan {
	if p := stillOurs(w, found); !p.IsDone() {
		return p
	}
	if crash := known.Crash; crash != nil && crash.IsKilled {
		return refuse("%s is stopped as it starts, for lack of memory or by a probe. Raise podResources or probes.startup", crash.Pod)
	} else if crash != nil {
		return wait(Obstacle{What: crash.Pod + " cannot start", Err: crash.Reason, IsFinal: true})
	}
	if unbound := Unbound(w, found); unbound != nil {
		return wait(*unbound)
	}
	switch found.Installation.Progress(w.TaskID, false) {
	case catalog.Unseen:
		return wait(notTakenUp(w))
	case catalog.Aborted:
		return aborted(found, known)
	case catalog.AtWork:
		return wait(atWork(w, found))
	}
	if known.AwaitsUndoing {
		return wait(notTakenUp(w))
	}
	if w.IsPaused {
		return noPods(found)
	}
	for _, host := range w.Hosts() {
		// The digest covers all that a server reads only when it starts. A server in an earlier pod has that mounted, but not in effect.
		if pod := found.Pod(host); pod == nil || pod.Digest() != w.PodDigest {
			return noNewPod(w, found, host)
		}
	}
	// A full volume takes no write until it has grown, so this comes before the servers are asked.
	if p := sizes(w, found); !p.IsDone() {
		return p
	}
	for _, host := range w.Hosts() {
		if pod := found.Pod(host); !pod.RunsServer() {
			return wait(notReady(pod))
		}
	}
	return Plan{}
}

// stillOurs refuses to wait for a revision that the installation no longer has.
func stillOurs(w Wanted, found catalog.Workload) Plan {
	switch {
	case found.Installation == nil:
		return refuse("The installation %s is gone. Run pulumi up --refresh, which makes it again", w.Name)
	case found.Installation.Progress(w.TaskID, w.IsKeeper) == catalog.Superseded:
		return refuse("A later update has changed the installation %s. Run pulumi up --refresh", w.Name)
	}
	return Plan{}
}

func notTakenUp(w Wanted) Obstacle {
	return Obstacle{What: "No operator has taken up this change yet", Remedy: "Check that one is running, and watches namespace " + w.Namespace + "."}
}

func aborted(found catalog.Workload, known Circumstances) Plan {
	o := Obstacle{
		What: "The operator gave up", Detail: found.Installation.AbortReason(), Patience: abortedPatience, MayHaveEvent: true,
		Remedy: "Once that is fixed, run pulumi up.",
	}
	if pod := mostHindered(found); pod != nil {
		cause := notReady(pod)
		o.What, o.Detail, o.MayHaveEvent = o.What+": "+cause.What, cause.Detail, cause.MayHaveEvent
		// Filling helps only a host that is running. If Kubernetes names a cause, do not wait for it.
		known.IsMending = known.IsMending && cause.Detail == ""
	}
	if known.IsMending {
		o.Patience = 0
	}
	return wait(o)
}

func atWork(w Wanted, found catalog.Workload) Obstacle {
	if pod := mostHindered(found); pod != nil {
		o := notReady(pod)
		// The operator gives up by itself in the end, and a later revision may yet replace this pod.
		o.Patience = 0
		return o
	}
	updated := 0
	for _, pod := range found.Pods {
		if pod.Digest() == w.PodDigest {
			updated++
		}
	}
	return Obstacle{
		What:   fmt.Sprintf("The operator is at work. %d of %d hosts run the pod of this update", updated, w.Shards*w.Replicas),
		Remedy: "If it is still making progress, raise timeout.", MayHaveEvent: true,
	}
}

// mostHindered returns a pod that is not ready, or nil. One for which Kubernetes names a cause comes first.
func mostHindered(found catalog.Workload) (first *catalog.Pod) {
	for _, name := range slices.Sorted(maps.Keys(found.Pods)) {
		switch hindrance := found.Pods[name].Hindrance(); {
		case hindrance.Detail != "":
			return found.Pods[name]
		case hindrance.State != "" && first == nil:
			first = found.Pods[name]
		}
	}
	return first
}

func notReady(pod *catalog.Pod) Obstacle {
	hindrance := pod.Hindrance()
	o := Obstacle{What: pod.Name + " " + hindrance.State, Detail: hindrance.Detail, MayHaveEvent: hindrance.Detail == ""}
	if hindrance.Detail != "" {
		// When all hosts start at once, the operator does not wait for them and so never gives up. Apply the same time limit here.
		o.Patience = spec.HostWaitSeconds * time.Second
	}
	return o
}

func noNewPod(w Wanted, found catalog.Workload, host string) Plan {
	if slices.Contains(found.Stopped, host) {
		return scaledDown(w, host)
	}
	return wait(Obstacle{What: host + " has no pod of this update yet", Remedy: "Give reconcileId a new value.", MayHaveEvent: true})
}

func scaledDown(w Wanted, host string) Plan {
	return refuse("%s has been scaled to 0, which the operator does not undo. Run kubectl scale statefulset %[1]s --namespace %s --replicas 1, and then pulumi up", host, w.Namespace)
}

func noPods(found catalog.Workload) Plan {
	for _, name := range slices.Sorted(maps.Keys(found.Pods)) {
		return wait(Obstacle{What: name + " is still running"})
	}
	return Plan{}
}

// OperatorsRepairs lists what the operator would repair in a reconcile, which it starts only for a new revision. Each line continues a
// sentence that starts with "This update".
func OperatorsRepairs(w Wanted, found catalog.Workload) (lines []string) {
	if found.Installation == nil || w.IsPaused {
		return nil
	}
	if found.Installation.Status.Status == "Aborted" {
		lines = append(lines, "has the operator go over "+w.Name+" again, as it has given up")
	}
	var noClaim, noPod []string
	for _, host := range w.Hosts() {
		switch {
		case !slices.Contains(found.Installation.Hosts(), host):
		case !found.HasClaim(w.ClaimOf(host)):
			noClaim = append(noClaim, host)
		case found.Pod(host) == nil && !slices.Contains(found.Stopped, host):
			noPod = append(noPod, host)
		}
	}
	if noClaim != nil {
		lines = append(lines, "gives a new volume to "+Some(noClaim))
	}
	if noPod != nil {
		lines = append(lines, "has the operator make "+Some(noPod)+" again")
	}
	return lines
}

// Standing says what is wrong with a revision that has been verified earlier. remedy is for a host that is down.
func Standing(w Wanted, found catalog.Workload, remedy string) Plan {
	if found.Installation == nil {
		return stillOurs(w, found)
	}
	if found.Installation.Status.Status == "Aborted" && found.Installation.Progress(w.TaskID, w.IsKeeper) == catalog.Aborted {
		return wait(Obstacle{What: "The operator has given up on " + w.Name + " since it was last verified", Detail: found.Installation.AbortReason(), Remedy: remedy})
	}
	if w.IsPaused {
		return Plan{}
	}
	p := ReadyPods(w, found)
	if !p.IsDone() && !p.WaitsFor.IsFinal {
		p.WaitsFor.What, p.WaitsFor.Remedy = "A host is not ready, so it is not in the Service: "+p.WaitsFor.What, remedy
	}
	return p
}

// ReadyPods waits until every host is behind the Service. A server answers a little before its probe lets it in.
func ReadyPods(w Wanted, found catalog.Workload) Plan {
	for _, host := range w.Hosts() {
		switch pod := found.Pod(host); {
		case pod == nil && slices.Contains(found.Stopped, host):
			return scaledDown(w, host)
		case pod == nil:
			return wait(Obstacle{What: host + " has no pod", MayHaveEvent: true})
		case !pod.IsReady():
			return wait(notReady(pod))
		}
	}
	return Plan{}
}
