package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
)

// Growth is how much more of each resource of a quota an update takes. It is negative for what the update frees.
type Growth corev1.ResourceList

// Add adds the pods and PVCs that an installation will have, and subtracts those that it has now. A dry run of a pod cannot test a quota,
// because the pod that it will replace still counts.
func (g Growth) Add(w Wanted, pod corev1.PodSpec, found catalog.Workload) {
	for _, old := range found.Pods {
		g.addPod(old.Spec, -1)
	}
	if !w.IsPaused {
		g.addPod(pod, w.Shards*w.Replicas)
	}
	size, _ := resource.ParseQuantity(w.Size) // the inputs have been checked
	claims := map[string]corev1.PersistentVolumeClaimSpec{}
	for _, claim := range found.Claims {
		claims[claim.Name] = claim.Spec
	}
	for _, host := range w.Hosts() {
		claim, exists := claims[w.ClaimOf(host)]
		more, class := size.DeepCopy(), w.Class
		if more.Sub(*claim.Resources.Requests.Storage()); exists {
			class = claim.StorageClassName
		}
		prefixes := []string{""}
		if class != nil {
			prefixes = append(prefixes, *class+".storageclass.storage.k8s.io/")
		}
		for _, prefix := range prefixes {
			if more.Sign() > 0 {
				g.add(prefix+"requests.storage", more, 1)
			}
			if !exists {
				g.add(prefix+"persistentvolumeclaims", one, 1)
			}
		}
	}
}

var one = resource.MustParse("1")

func (g Growth) add(name string, amount resource.Quantity, times int) {
	sum, amount := g[corev1.ResourceName(name)], amount.DeepCopy()
	amount.Mul(int64(times))
	sum.Add(amount)
	g[corev1.ResourceName(name)] = sum
}

// addPod counts a pod as Kubernetes does: the sum of its containers, or its largest init container if that is more.
func (g Growth) addPod(pod corev1.PodSpec, times int) {
	total := Growth{}
	for i, container := range slices.Concat(pod.Containers, pod.InitContainers) {
		requests := corev1.ResourceList{}
		maps.Copy(requests, container.Resources.Limits) // a request that is left out equals the limit
		maps.Copy(requests, container.Resources.Requests)
		for prefix, amounts := range map[string]corev1.ResourceList{"limits.": container.Resources.Limits, "requests.": requests} {
			for name, amount := range amounts {
				key := corev1.ResourceName(prefix) + name
				if i < len(pod.Containers) || container.RestartPolicy != nil {
					total.add(string(key), amount, 1)
				} else if amount.Cmp(total[key]) > 0 {
					total[key] = amount
				}
			}
		}
	}
	g.add("pods", one, times)
	g.add("count/pods", one, times)
	for name, amount := range total {
		g.add(string(name), amount, times)
		// A quota may leave this prefix out.
		if short, isRequest := strings.CutPrefix(string(name), "requests."); isRequest {
			g.add(short, amount, times)
		}
	}
}

// Exceeded describes the first quota that has no room for the growth, or is empty. class is the pods' PriorityClass.
func (g Growth) Exceeded(quotas []corev1.ResourceQuota, class string) (text string, isStorage bool) {
	for _, quota := range quotas {
		if !appliesTo(quota.Spec, class) {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(quota.Spec.Hard)) {
			hard, more, needed := quota.Spec.Hard[name], g[name], quota.Status.Used[name].DeepCopy()
			if needed.Add(more); more.Sign() > 0 && needed.Cmp(hard) > 0 {
				return fmt.Sprintf("the ResourceQuota %s allows %s of %s, and this update would bring the namespace to %s", quota.Name, &hard, name, &needed),
					strings.HasSuffix(string(name), "requests.storage")
			}
		}
	}
	return "", false
}

// appliesTo says whether a quota counts a pod that has resources, no deadline, and that PriorityClass.
func appliesTo(quota corev1.ResourceQuotaSpec, class string) bool {
	var scopes []corev1.ScopedResourceSelectorRequirement
	if quota.ScopeSelector != nil {
		scopes = slices.Clone(quota.ScopeSelector.MatchExpressions)
	}
	for _, scope := range quota.Scopes {
		scopes = append(scopes, corev1.ScopedResourceSelectorRequirement{ScopeName: scope, Operator: corev1.ScopeSelectorOpExists})
	}
	return !slices.ContainsFunc(scopes, func(scope corev1.ScopedResourceSelectorRequirement) bool {
		if scope.ScopeName != corev1.ResourceQuotaScopePriorityClass {
			return scope.ScopeName != corev1.ResourceQuotaScopeNotTerminating && scope.ScopeName != corev1.ResourceQuotaScopeNotBestEffort
		}
		isListed := slices.Contains(scope.Values, class)
		return !map[corev1.ScopeSelectorOperator]bool{
			corev1.ScopeSelectorOpExists: class != "", corev1.ScopeSelectorOpDoesNotExist: class == "",
			corev1.ScopeSelectorOpIn: isListed, corev1.ScopeSelectorOpNotIn: !isListed,
		}[scope.Operator]
	})
}
