// Package plan decides what an update does next, from what is wanted and what the catalog has found. It does no I/O, and reads no clock.
package plan

import (
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// Plan is what to do now. The zero value says that all is as wanted.
type Plan struct {
	Actions []Action
	// WaitsFor is nil if there is nothing left to wait for.
	WaitsFor *Obstacle
}

// IsDone says whether there is nothing to wait for.
func (p Plan) IsDone() bool { return p.WaitsFor == nil }

// Obstacle is what stands between the cluster and what is wanted. It is shown during the wait, and is the error if the wait ends on it.
type Obstacle struct {
	// What describes the obstacle in the plugin's own words, with no full stop.
	What string
	// Detail and Err are in the words of Kubernetes or of a server. They may quote an input, so they are hidden if one is secret.
	Detail string
	Err    error
	Remedy string

	// IsFinal is set if waiting is of no use.
	IsFinal bool
	// Patience is how long the same What may last before it counts as final. With 0, it may last until the timeout.
	Patience time.Duration
	// Verdict, if set, replaces the whole error message when the patience runs out.
	Verdict string
	// MayHaveEvent is set if Kubernetes' latest warning about the hosts may explain a wait that has timed out.
	MayHaveEvent bool
	// IsUnderWay is set if the last actions made progress, so that the next round should start at once.
	IsUnderWay bool
}

// FullVolume is the remedy for a host whose volume is full.
const FullVolume = "Its volume is full. Raise storage.size, or free some space, and run pulumi up."

func wait(o Obstacle) Plan { return Plan{WaitsFor: &o} }

func refuse(format string, args ...any) Plan {
	return wait(Obstacle{What: fmt.Sprintf(format, args...), IsFinal: true})
}

// Action is one change to make. A Step may be killed after any action, so each must be safe to repeat.
type Action interface{ isAction() }

// GiveClass sets the storage class of a PVC that has none and has never bound. ResourceVersion makes Kubernetes reject the patch if the
// PVC has bound since it was read.
type GiveClass struct{ Claim, ResourceVersion, Class string }

// DeliverFiles has kubelet update a host's mounted files now. It would otherwise take a minute or more.
type DeliverFiles struct{ Host string }

// ReplacePod restarts a server by deleting its pod.
type ReplacePod struct {
	Host string
	UID  types.UID
}

// CreateDatabase makes a database on one host. Path is its place in Keeper, and is empty for an Atomic one.
type CreateDatabase struct{ Host, Input, Name, Path string }

func (GiveClass) isAction()      {}
func (DeliverFiles) isAction()   {}
func (ReplacePod) isAction()     {}
func (CreateDatabase) isAction() {}

// mostListed keeps a message short, however many tables or hosts it is about.
const mostListed = 10

// Some joins the first items, and counts the rest.
func Some(items []string) string {
	if len(items) > mostListed {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:mostListed], ", "), len(items)-mostListed)
	}
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}
