package plan

import (
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
)

const mendMember = "See the events and the log of its pod, fix that, and run pulumi up."

// KeeperRollout waits until the operator has completed a revision of Keeper, and each member is ready.
func KeeperRollout(w Wanted, found catalog.Workload) Plan {
	p := keeperRollout(w, found)
	p.Actions = GiveClasses(w, found)
	return p
}

func keeperRollout(w Wanted, found catalog.Workload) Plan {
	if p := stillOurs(w, found); !p.IsDone() {
		return p
	}
	if unbound := Unbound(w, found); unbound != nil {
		return wait(*unbound)
	}
	progress, hindered := found.Installation.Progress(w.TaskID, true), mostHindered(found)
	switch {
	case progress == catalog.Unseen:
		return wait(notTakenUp(w))
	case progress == catalog.Skipped:
		return wait(Obstacle{
			What: "The operator has not applied this change of Keeper, which came while it was at work on an earlier one", Patience: skippedPatience,
			Remedy: "Undo the edit of Keeper, run pulumi up, and then make the edit again.",
		})
	case progress == catalog.Completed && w.IsPaused:
		return noPods(found)
	case hindered != nil:
		return wait(memberObstacle(hindered, progress))
	case progress != catalog.Completed:
		return wait(Obstacle{
			What: "The operator is at work on Keeper. On a new one it pauses for 30 s, and then for 7 s after each member", MayHaveEvent: true,
			Remedy: "If it is still making progress, raise timeout.",
		})
	}
	if p := ReadyPods(w, found); !p.IsDone() {
		return p
	}
	return sizes(w, found)
}

func memberObstacle(pod *catalog.Pod, progress catalog.Progress) Obstacle {
	o := notReady(pod)
	o.What, o.Remedy, o.Patience = "Keeper member "+o.What, mendMember, 0
	switch progress {
	case catalog.Aborted:
		// The operator tries again by itself, so it may yet complete unless the member is stuck.
		if o.What, o.Patience = "The operator gave up: "+o.What, memberPatience; o.Detail != "" {
			o.Patience = abortedPatience
		}
	case catalog.Completed:
		// The operator completes a new Keeper without waiting for its members.
		o.Patience = memberPatience
	}
	return o
}

// Members waits until each member has answered srvr with its role. Without a quorum, it answers that it is not serving.
func Members(answers []catalog.Answer[string]) Plan {
	for _, answer := range answers {
		if answer.Err != nil {
			return wait(Unanswered("Keeper member "+answer.Host, answer.Err, true))
		}
		if !strings.Contains(answer.Value, "\nMode: ") {
			return wait(Obstacle{What: "Keeper member " + answer.Host + " is not serving", Patience: memberPatience, Remedy: mendMember})
		}
	}
	return Plan{}
}

// BesideKeeper extends a wait for Keeper with whatever keeps a server from starting. The hosts of a new cluster
// start at the same time as Keeper.
func BesideKeeper(keeper Plan, w Wanted, servers catalog.Workload) Plan {
	keeper.Actions = append(keeper.Actions, GiveClasses(w, servers)...)
	// Keeper's own trouble comes first.
	if keeper.IsDone() || keeper.WaitsFor.IsFinal || keeper.WaitsFor.Patience > 0 || keeper.WaitsFor.Detail != "" {
		return keeper
	}
	if unbound := Unbound(w, servers); unbound != nil {
		keeper.WaitsFor = unbound
	} else if pod := mostHindered(servers); pod != nil && pod.Hindrance().Detail != "" {
		keeper.WaitsFor = new(notReady(pod))
	}
	return keeper
}
