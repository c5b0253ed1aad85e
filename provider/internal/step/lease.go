package step

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// The Lease also keeps what must outlive an update that is killed. These are its annotations.
const (
	// volumesKey has mend.Cluster.Volumes, as JSON.
	volumesKey = spec.LabelPrefix + "volumes"
	// pendingKey has a line for each warning that no update has shown yet. shownKey has the warnings of the
	// update that updateKey identifies.
	pendingKey = spec.LabelPrefix + "pending-warnings"
	shownKey   = spec.LabelPrefix + "warnings"
	updateKey  = spec.LabelPrefix + "update"
)

const (
	// leaseTime is how long another update must see the Lease unchanged before it takes over. It measures that on its own clock, so the
	// clocks of two machines need not agree.
	leaseTime = 15 * time.Second
	// renewal is how often the holder renews the Lease. The holder stops sending statements once it has missed a renewal.
	renewal = leaseTime / 3
)

// lease keeps two updates from changing a cluster's tables at once. The installation owns the Lease, so Kubernetes deletes them together.
type lease struct {
	kube            *live.Kube
	cluster, holder string

	mutex        sync.Mutex
	installation *catalog.Installation
	seen         *coordinationv1.Lease
	// seenAt is when we last saw the Lease change. heldSince is when we took it, and heldAt is when we last renewed it.
	seenAt, heldSince, heldAt time.Time
}

// keepLease returns a Lease that is renewed from when it is taken, until release is called.
func keepLease(ctx context.Context, k *live.Kube, cluster string) (_ *lease, release func()) {
	l := &lease{kube: k, cluster: cluster, holder: rand.Text()}
	renewing, stop := context.WithCancel(ctx)
	var group sync.WaitGroup
	group.Go(func() {
		for ticks := time.Tick(renewal / 5); renewing.Err() == nil; {
			select {
			case <-ticks:
				if l.isHeld(time.Now()) {
					_, _ = l.take(renewing, nil) // without a renewal, the next statement is not sent
				}
			case <-renewing.Done():
			}
		}
	})
	return l, func() {
		stop()
		if group.Wait(); l.isHeld(time.Now()) {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), renewal)
			defer cancel()
			_ = l.patch(ctx, tree{}, tree{"holderIdentity": ""}) // it runs out by itself
		}
	}
}

func (l *lease) name() string { return names.Cluster{Name: l.cluster}.Lease() }

// isHeld says whether this update holds the Lease now, and has held it without a break since the given time.
func (l *lease) isHeld(since time.Time) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return time.Since(l.heldAt) < 2*renewal && !l.heldSince.After(since)
}

// take takes or renews the Lease, or returns what is in the way. Only the first call needs the installation.
func (l *lease) take(ctx context.Context, installation *catalog.Installation) (*plan.Obstacle, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if installation != nil {
		l.installation = installation
	}
	if time.Since(l.heldAt) < renewal {
		return nil, nil
	}
	asked := time.Now()
	found, err := live.Find[coordinationv1.Lease](ctx, l.kube, live.Leases, l.name())
	if err == nil && found == nil {
		found = &coordinationv1.Lease{TypeMeta: metav1.TypeMeta{APIVersion: "coordination.k8s.io/v1", Kind: "Lease"}, ObjectMeta: metav1.ObjectMeta{Name: l.name()}}
		err = l.kube.Create(ctx, live.Leases, found)
	}
	busy := &plan.Obstacle{What: "Another update is changing the tables, or has just been stopped", Remedy: "Run pulumi up once it has ended."}
	if err == nil {
		if l.seen == nil || l.seen.ResourceVersion != found.ResourceVersion {
			l.seenAt = asked
		}
		l.seen = found
		holder := ""
		if found.Spec.HolderIdentity != nil {
			holder = *found.Spec.HolderIdentity
		}
		if holder != "" && holder != l.holder && time.Since(l.seenAt) < leaseTime {
			return busy, nil
		}
		if holder != l.holder {
			l.heldSince = asked
		}
		metadata := tree{"ownerReferences": []metav1.OwnerReference{{APIVersion: "clickhouse.altinity.com/v1", Kind: "ClickHouseInstallation", Name: l.cluster, UID: l.installation.UID}}}
		if !isOwnedBy(found, l.installation) {
			metadata["annotations"] = nil
		}
		err = l.patch(ctx, metadata, tree{"holderIdentity": l.holder, "leaseDurationSeconds": leaseTime.Seconds(), "renewTime": metav1.NewMicroTime(asked)})
	}
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err) {
		return busy, nil
	}
	if err == nil {
		l.heldAt = asked
	}
	return nil, err
}

// isOwnedBy is false for the Lease of an earlier installation of that name, which Kubernetes has yet to delete.
func isOwnedBy(found *coordinationv1.Lease, installation *catalog.Installation) bool {
	return slices.ContainsFunc(found.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.UID == installation.UID })
}

// patch fails if someone else has changed the Lease.
func (l *lease) patch(ctx context.Context, metadata, fields tree) error {
	metadata["resourceVersion"] = l.seen.ResourceVersion
	var patched coordinationv1.Lease
	err := l.kube.PatchInto(ctx, live.Leases, l.name(), tree{"metadata": metadata, "spec": fields}, &patched)
	if err == nil {
		l.seen = &patched
	}
	return err
}

func volumesIn(found *coordinationv1.Lease) (volumes map[string]string) {
	decodeNote(found.Annotations, volumesKey, &volumes)
	return volumes
}

func (l *lease) volumes() map[string]string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return volumesIn(l.seen)
}

func linesOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

// record stores the volumes, unless they are nil, and adds warnings.
func (l *lease) record(ctx context.Context, volumes map[string]string, warnings []string) error {
	if volumes == nil && warnings == nil {
		return nil
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	pending := linesOf(l.seen.Annotations[pendingKey])
	for _, warning := range warnings {
		pending = append(pending, strings.ReplaceAll(warning, "\n", " "))
	}
	annotations := tree{pendingKey: strings.Join(slices.Compact(slices.Sorted(slices.Values(pending))), "\n")}
	if volumes != nil {
		annotations[volumesKey] = asJSON(volumes)
	}
	return l.patch(ctx, tree{"annotations": annotations}, tree{})
}

// note stores a value under one of the Lease's annotations.
func (l *lease) note(ctx context.Context, key string, value any) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.patch(ctx, tree{"annotations": tree{key: asJSON(value)}}, tree{})
}

// readNote reads a value that note has stored. It does not need to hold the Lease. If there is no value, into is left unchanged.
func readNote(ctx context.Context, k *live.Kube, installation *catalog.Installation, key string, into any) error {
	found, err := live.Find[coordinationv1.Lease](ctx, k, live.Leases, names.Cluster{Name: installation.Name}.Lease())
	if found != nil && isOwnedBy(found, installation) {
		decodeNote(found.Annotations, key, into)
	}
	return err
}

func decodeNote(annotations map[string]string, key string, into any) {
	_ = json.Unmarshal([]byte(annotations[key]), into) // it is ours, or absent
}
