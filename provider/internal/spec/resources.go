package spec

import (
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-go-provider/infer"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// Resources is a container's requests and limits.
type Resources struct {
	Requests map[string]Quantity `json:"requests,omitempty" pulumi:"requests,optional"`
	Limits   map[string]Quantity `json:"limits,omitempty"   pulumi:"limits,optional"`
}

// Annotate declares descriptions.
func (r *Resources) Annotate(a infer.Annotator) {
	a.Describe(r, "A container's requests and limits, as in Kubernetes.")
	a.Describe(&r.Requests, "What the scheduler reserves, such as `{cpu: \"2\", memory: 8Gi}`.")
	a.Describe(&r.Limits, "The most that the container may use, such as `{memory: 8Gi}`.")
}

func (r *Resources) check(check *rule.Check, path rule.Path) {
	requests, limits := path.Key("requests"), path.Key("limits")
	checkAmounts(check, requests, r.Requests)
	checkAmounts(check, limits, r.Limits)
	for _, name := range slices.Sorted(maps.Keys(r.Requests)) {
		request := r.Requests[name].Parsed()
		if limit, ok := r.Limits[name]; ok && request.Cmp(limit.Parsed()) > 0 {
			check.On(requests.Key(name), limits.Key(name)).Refuse("%s is above the limit of %s. Lower it, or raise the limit.",
				r.Requests[name], limit)
		}
	}
}

// Over returns these amounts, and defaults for the rest. A default gives way where a request would be above its limit.
func (r *Resources) Over(defaults Resources) *Resources {
	if r == nil {
		return &defaults
	}
	all := &Resources{Requests: maps.Clone(defaults.Requests), Limits: maps.Clone(defaults.Limits)}
	maps.Copy(all.Requests, r.Requests)
	maps.Copy(all.Limits, r.Limits)
	for name, limit := range all.Limits {
		switch request := all.Requests[name].Parsed(); {
		case request.Cmp(limit.Parsed()) <= 0:
		case r.Limits[name] == "":
			all.Limits[name] = all.Requests[name]
		default:
			all.Requests[name] = limit
		}
	}
	return all
}

func checkAmounts(check *rule.Check, path rule.Path, amounts map[string]Quantity) {
	for _, name := range slices.Sorted(maps.Keys(amounts)) {
		switch at := path.Key(name); {
		case name == "memory", name == "ephemeral-storage", strings.HasPrefix(name, "hugepages-"):
			amounts[name] = amounts[name].checkedSize(check, at)
		case name == "cpu", strings.Contains(name, "/") && len(content.IsLabelKey(name)) == 0:
			amounts[name] = amounts[name].checked(check, at)
		default:
			check.OnKey(at).Refuse("is not a resource. Did you mean %s?", rule.Nearest(name, []string{"cpu", "memory", "ephemeral-storage"}))
		}
	}
}
