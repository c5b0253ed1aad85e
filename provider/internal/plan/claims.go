package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// GiveClasses returns the actions that set the wanted storage class on each PVC that has none and has never bound. The operator finishes an
// earlier reconcile first, so it can still create such PVCs after the inputs have named a class.
func GiveClasses(w Wanted, found catalog.Workload) (actions []Action) {
	for _, claim := range found.Claims {
		if w.Class != nil && claim.Spec.StorageClassName == nil && claim.Spec.VolumeName == "" {
			actions = append(actions, GiveClass{claim.Name, claim.ResourceVersion, *w.Class})
		}
	}
	return actions
}

// Unbound is the obstacle of a pod that waits for a volume which will not come, or nil.
func Unbound(w Wanted, found catalog.Workload) *Obstacle {
	for _, claim := range found.Claims {
		pod, class := found.Pods[strings.TrimPrefix(claim.Name, w.ClaimName+"-")], claim.Spec.StorageClassName
		if pod == nil || claim.Spec.VolumeName != "" {
			continue
		}
		hindrance := pod.Hindrance()
		if hindrance.State != catalog.WaitsForVolume && hindrance.State != catalog.WaitsForClaim {
			continue
		}
		obstacle := &Obstacle{What: pod.Name + " " + catalog.WaitsForVolume, Detail: hindrance.Detail, Patience: unboundPatience}
		switch {
		case w.Class == nil && class == nil:
			obstacle.Verdict = fmt.Sprintf("%s: is not set, and Kubernetes has no default storage class, so the claim %s gets no volume. "+
				"Name a class that kubectl get storageclass lists, and run pulumi up.", w.ClassInput, claim.Name)
		case w.Class != nil && (class == nil || *class != *w.Class):
			obstacle.Verdict = fmt.Sprintf("%s: the claim %s has never bound, and keeps the class that it was made with (%s). "+
				"Run: kubectl delete pvc %[2]s --namespace %[4]s, and then pulumi up.", w.ClassInput, claim.Name, cmp.Or(guard.ClassFact(class), "none"), w.Namespace)
		default:
			continue
		}
		return obstacle
	}
	return nil
}

// BoundOtherwise describes a PVC that is bound with another storage class than the wanted one. It returns "" if there is none.
func BoundOtherwise(w Wanted, found catalog.Workload) string {
	for _, claim := range found.Claims {
		switch class := *cmp.Or(claim.Spec.StorageClassName, new("")); {
		case claim.Spec.VolumeName == "", w.Class == nil, class == *w.Class:
		case class == "":
			return "the claim " + claim.Name + " is bound with no class"
		default:
			return "the claim " + claim.Name + " is bound with the class " + class
		}
	}
	return ""
}

// sizes waits until each host's volume has the wanted size. The operator only logs a resize that Kubernetes turns down.
func sizes(w Wanted, found catalog.Workload) Plan {
	wanted, _ := resource.ParseQuantity(w.Size) // the inputs have been checked
	byName := map[string]*corev1.PersistentVolumeClaim{}
	for i := range found.Claims {
		byName[found.Claims[i].Name] = &found.Claims[i]
	}
	var growing []Plan
	for _, host := range w.Hosts() {
		claim := byName[w.ClaimOf(host)]
		if claim == nil {
			return wait(Obstacle{What: host + " has no claim for its volume", Remedy: "Run pulumi up again."})
		}
		granted, capacity := claim.Spec.Resources.Requests.Storage(), claim.Status.Capacity.Storage()
		class := *cmp.Or(claim.Spec.StorageClassName, new(""))
		switch {
		case capacity.IsZero() || capacity.Cmp(wanted) >= 0:
		case granted.Cmp(wanted) < 0:
			detail := fmt.Sprintf("storage class %q did not grow %s from %s to %s", class, claim.Name, granted, w.Size)
			if w.IsKeeper {
				detail += fmt.Sprintf(". Going back needs allowChanges: [%q]", guard.Token{Path: rule.Path(w.SizeInput), From: w.Size, To: granted.String()})
			}
			return wait(Obstacle{
				What: w.SizeInput, Detail: detail,
				Remedy: "Set allowVolumeExpansion on the class and give reconcileId a new value, or go back to the old size.", IsFinal: true,
			})
		// Keeper writes little, so it can serve while its volume grows.
		case !w.IsKeeper:
			growing = append(growing, wait(Obstacle{
				What: w.SizeInput, Detail: fmt.Sprintf("storage class %q has not grown %s from %s to %s yet", class, claim.Name, capacity, w.Size),
				Remedy: "If its driver resizes only on a mount, delete the pod.", MayHaveEvent: true,
			}))
		}
	}
	return slices.Concat(growing, []Plan{{}})[0]
}
