package step

import (
	"context"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
)

// admissionPatience is how long a refusal by Kubernetes is retried. A quota still counts the preflight's pod for a moment after it has
// ended, and the same update may be creating a storage class or raising a quota.
const admissionPatience = 10 * time.Second

// admit fails if Kubernetes would refuse the hosts' pods or PVCs. Admission rules and quotas are not checked against a pod template, so
// without this the operator would stop a server and then wait for a pod that is never created.
func (v Review) admit(ctx context.Context, r *Run, edits []*Edit) error {
	return r.until(ctx, "", func() (plan.Plan, error) {
		growth, class := plan.Growth{}, ""
		for _, e := range edits {
			if o, err := e.missingClass(ctx, r.Kube); o != nil || err != nil {
				return plan.Plan{WaitsFor: o}, err
			}
			pod := e.trialPod()
			if v.MayTry && len(e.effect.Restarts)+len(e.effect.Starts) > 0 {
				if o, err := e.tryPod(ctx, r.Kube, pod); o != nil || err != nil {
					return plan.Plan{WaitsFor: o}, err
				}
			}
			growth.Add(e.Wanted, pod.Spec, e.found)
			class = pod.Spec.PriorityClassName
		}
		quotas, err := live.List[corev1.ResourceQuota](ctx, r.Kube, live.Quotas, live.Selector{})
		exceeded, isStorage := growth.Exceeded(quotas, class)
		if exceeded == "" {
			return plan.Plan{}, err
		}
		input := edits[0].ResourcesInput
		if isStorage {
			input = edits[0].SizeInput
		}
		return plan.Plan{WaitsFor: &plan.Obstacle{
			What: input + ": the hosts would not fit", Detail: exceeded, Patience: admissionPatience, Remedy: "Ask for less, or raise the quota. No server has been touched.",
		}}, nil
	})
}

// missingClass checks that the storage class exists, if a PVC is about to get it. A PVC keeps its class for good, so correcting a mistyped
// name afterwards would not be enough.
func (e *Edit) missingClass(ctx context.Context, k *live.Kube) (*plan.Obstacle, error) {
	if e.Class == nil || *e.Class == "" || len(e.found.Claims) >= e.Shards*e.Replicas && len(plan.GiveClasses(e.Wanted, e.found)) == 0 {
		return nil, nil
	}
	class, err := live.Find[metav1.PartialObjectMetadata](ctx, k, live.StorageClasses, *e.Class)
	// Credentials that are limited to a namespace cannot read storage classes, so the check is skipped.
	if class != nil || apierrors.IsForbidden(err) {
		return nil, nil
	}
	return &plan.Obstacle{
		What: e.ClassInput + ": Kubernetes has no such storage class", Detail: *e.Class, Patience: admissionPatience, Remedy: "Name one that kubectl get storageclass lists.",
	}, err
}

// trialPod returns the pod for a dry run. It has an owner and PVCs like a real pod, because an admission policy may refuse a pod that has
// no owner or that has an emptyDir.
func (e *Edit) trialPod() *corev1.Pod {
	host := e.Hosts()[0]
	pod := &corev1.Pod{ObjectMeta: *e.Pod.ObjectMeta.DeepCopy(), Spec: *e.Pod.Spec.DeepCopy()}
	pod.GenerateName = host + "-"
	pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "StatefulSet", Name: host, UID: "trial", Controller: new(true)}}
	for i, volume := range pod.Spec.Volumes {
		if volume.Name == e.ClaimName || strings.HasPrefix(volume.Name, "chi-") || strings.HasPrefix(volume.Name, "chk-") {
			pod.Spec.Volumes[i].VolumeSource = corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: e.ClaimOf(host)}}
		}
	}
	return pod
}

// tryPod creates the pod in a dry run. It updates pod with what admission has changed, such as the defaults of a LimitRange.
func (e *Edit) tryPod(ctx context.Context, k *live.Kube, pod *corev1.Pod) (*plan.Obstacle, error) {
	err := k.TryCreate(ctx, live.Pods, pod)
	switch {
	// A quota still counts the pod that this one will replace, so admit calculates quotas separately.
	case err == nil, strings.Contains(err.Error(), "exceeded quota"):
		return nil, nil
	case !apierrors.IsForbidden(err) && !apierrors.IsInvalid(err) && !apierrors.IsBadRequest(err):
		return nil, err
	}
	return &plan.Obstacle{
		What: fmt.Sprintf("%s: Kubernetes would not admit the pod of %s", e.ResourcesInput, e.Hosts()[0]), Detail: err.Error(), Patience: admissionPatience,
		Remedy: "Change that input or pod so that it meets this rule. No server has been touched.",
	}, nil
}
