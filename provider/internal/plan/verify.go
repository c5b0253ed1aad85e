package plan

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
)

// InEffect is what every server must show once it has a revision.
type InEffect struct {
	// Series is the major and the minor version.
	Series       string `json:"series"`
	ConfigDigest string `json:"configDigest"`
	UsersDigest  string `json:"usersDigest"`
}

// Checkup is what a host has shown of a revision. The first question that it could not answer is Failed, and the rest were not asked.
type Checkup struct {
	catalog.Loaded
	Peers    int
	ReadOnly string
	Loading  catalog.Loading
	// Failed continues a sentence that starts with the host's name.
	Failed string
}

// RouteRemedy is for a pod that is ready, and that the plugin cannot reach.
const RouteRemedy = "The plugin needs a Kubernetes API that passes kubectl port-forward or kubectl exec, and the right to one of them."

// Unanswered is the obstacle of a pod that no route leads to, or of a query that has failed.
func Unanswered(who string, err error, isReady bool) Obstacle {
	if _, isUnreachable := errors.AsType[*live.UnreachableError](err); isUnreachable && isReady {
		return Obstacle{What: who + " is ready, but the plugin cannot reach it", Err: err, Patience: routePatience, Remedy: RouteRemedy}
	}
	return Obstacle{What: who + " does not answer", Err: err, MayHaveEvent: !isReady}
}

// Verify waits until the hosts that were asked have a revision in effect, see each other and Keeper, and have no read-only table.
func Verify(w Wanted, effect InEffect, found catalog.Workload, answers []catalog.Answer[Checkup]) (p Plan) {
	for _, answer := range answers {
		own := VerifyHost(w, effect, found, answer)
		if p.IsDone() {
			p.WaitsFor = own.WaitsFor
		}
		for _, action := range own.Actions {
			// Hosts restart one at a time, and only while all others serve.
			if _, restarts := action.(ReplacePod); !restarts || p.WaitsFor == own.WaitsFor && othersAreReady(w, found, answer.Host) {
				p.Actions = append(p.Actions, action)
			}
		}
	}
	return p
}

func othersAreReady(w Wanted, found catalog.Workload, host string) bool {
	for _, other := range w.Hosts() {
		if other != host && !found.Pod(other).IsReady() {
			return false
		}
	}
	return true
}

// VerifyHost is Verify for one host.
func VerifyHost(w Wanted, effect InEffect, found catalog.Workload, answer catalog.Answer[Checkup]) Plan {
	host, shown, hosts := answer.Host, answer.Value, w.Shards*w.Replicas
	deliver := []Action{DeliverFiles{host}}
	_, isUnreachable := errors.AsType[*live.UnreachableError](answer.Err)
	switch {
	case isUnreachable:
		return wait(Unanswered(host, answer.Err, found.Pod(host).IsReady()))
	case answer.Err != nil:
		// Corrected files, or a longer list of hosts, may not have reached the host yet.
		return Plan{deliver, &Obstacle{What: host + " " + shown.Failed, Err: answer.Err}}
	case !strings.HasPrefix(shown.Version, effect.Series+"."):
		return wait(Obstacle{What: host + " runs ClickHouse " + shown.Version, Remedy: "Make version and image agree."})
	case shown.Users != effect.UsersDigest:
		return Plan{deliver, &Obstacle{What: host + " has not loaded the new users"}}
	case shown.Config != effect.ConfigDigest:
		return Plan{deliver, &Obstacle{What: host + " has not loaded the new configuration"}}
	case shown.StartedWith != "" && shown.StartedWith != w.PodDigest:
		// This happens if an edit is undone while it is being applied. The server has the right files now, but reads
		// some of them only when it starts.
		return Plan{[]Action{ReplacePod{host, found.Pod(host).UID}}, &Obstacle{What: host + " started with the files of another revision, and must restart"}}
	case shown.Loading.Failed != nil:
		return wait(NotLoaded(host, shown.Loading))
	case shown.Loading.Pending > 0:
		return wait(Obstacle{What: host + " is loading its tables", Remedy: "Raise timeout."})
	case shown.Peers != hosts:
		return Plan{deliver, &Obstacle{What: fmt.Sprintf("%s sees %d of %d hosts", host, shown.Peers, hosts)}}
	case shown.ReadOnly != "":
		return wait(readOnly(host, shown.ReadOnly))
	}
	return Plan{}
}

// NotLoaded is the obstacle of a host on which some tables have failed to load. A server does not try again until it restarts.
func NotLoaded(host string, found catalog.Loading) Obstacle {
	return Obstacle{
		What: host + " could not load " + Some(found.Failed), Err: found.Reason, IsFinal: true,
		Remedy: "If version or rollbackTo has changed, set it back. Otherwise fix the cause, and delete the pod " + catalog.PodOf(host) + ". Then run pulumi up.",
	}
}

func readOnly(host, table string) Obstacle {
	return Obstacle{
		What:   host + " has a read-only replicated table, " + table,
		Remedy: "Check Keeper, and run pulumi up.",
	}
}

// Logins waits for a change in users.d: at least one host must answer, and each that answers must report true. A host that is down is
// skipped, as it accepts no logins and will start with the new file. lacks continues a sentence that starts with a host's name.
func Logins(found catalog.Workload, answers []catalog.Answer[bool], lacks string) (p Plan) {
	var silent *Obstacle
	hasAnswer := false
	for _, answer := range answers {
		_, isUnreachable := errors.AsType[*live.UnreachableError](answer.Err)
		isReady := found.Pod(answer.Host).IsReady()
		switch {
		case isUnreachable && !isReady:
			silent = new(Unanswered(answer.Host, answer.Err, false))
		case answer.Err != nil:
			p.WaitsFor, p.Actions = new(Unanswered(answer.Host, answer.Err, isReady)), append(p.Actions, DeliverFiles{answer.Host})
		case !answer.Value:
			p.WaitsFor = &Obstacle{What: answer.Host + " " + lacks, Remedy: "Check that an operator is running."}
			p.Actions = append(p.Actions, DeliverFiles{answer.Host})
		default:
			hasAnswer = true
		}
	}
	switch {
	case !p.IsDone(), hasAnswer:
		return p
	case silent != nil:
		return wait(*silent)
	}
	return wait(Obstacle{What: "No server is running", Remedy: "Start or resume the cluster, and run pulumi up."})
}
