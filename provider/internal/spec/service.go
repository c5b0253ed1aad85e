package spec

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-go-provider/infer"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// Service is the Service in front of all hosts.
type Service struct {
	Name                     string            `pulumi:"name,optional"`
	Type                     *ServiceType      `pulumi:"type,optional"`
	Headless                 bool              `pulumi:"headless,optional"`
	Labels                   map[string]string `pulumi:"labels,optional"`
	Annotations              map[string]string `pulumi:"annotations,optional"`
	LoadBalancerSourceRanges []string          `pulumi:"loadBalancerSourceRanges,optional"`
	IPFamilyPolicy           *FamilyPolicy     `pulumi:"ipFamilyPolicy,optional"`
}

// Annotate declares descriptions and defaults.
func (s *Service) Annotate(a infer.Annotator) {
	a.Describe(s, "The Service in front of all hosts.")
	a.Describe(&s.Name, "The Service's name, which is the first part of `connection.host`. Default: `clickhouse-<name>`.")
	a.Describe(&s.Type, "The Service's type. A change recreates the Service.")
	a.SetDefault(&s.Type, ClusterIP)
	a.Describe(&s.Headless, "Makes a `ClusterIP` Service headless, so that its DNS name resolves to the pods' own addresses. "+
		"Set it to `false` for one virtual IP, which suits clients that cache DNS.")
	a.SetDefault(&s.Headless, true)
	a.Describe(&s.Labels, "Labels of the Service.")
	a.Describe(&s.Annotations, "Annotations of the Service, such as those that make a load balancer internal.")
	a.Describe(&s.LoadBalancerSourceRanges, "The CIDR ranges that may connect to a Service of type `LoadBalancer`. Default: all.")
	a.Describe(&s.IPFamilyPolicy, "Whether the Service is single-stack or dual-stack (IPv4 and IPv6). Default: single-stack.")
}

// ServiceType is Kubernetes' type of Service.
type ServiceType string

// The types that need a name in code.
const (
	ClusterIP    ServiceType = "ClusterIP"
	LoadBalancer ServiceType = "LoadBalancer"
)

// Values lists the enum for the schema.
func (ServiceType) Values() []infer.EnumValue[ServiceType] {
	return []infer.EnumValue[ServiceType]{
		{Name: "ClusterIP", Value: ClusterIP, Description: "Reachable only from inside Kubernetes. See `headless`."},
		{Name: "NodePort", Value: "NodePort", Description: "Also on a port of every node."},
		{Name: "LoadBalancer", Value: LoadBalancer, Description: "Also behind the cloud's load balancer."},
	}
}

// FamilyPolicy is Kubernetes' ipFamilyPolicy.
type FamilyPolicy string

// Values lists the enum for the schema.
func (FamilyPolicy) Values() []infer.EnumValue[FamilyPolicy] {
	return []infer.EnumValue[FamilyPolicy]{
		{Name: "SingleStack", Value: "SingleStack", Description: "One IP family."},
		{Name: "PreferDualStack", Value: "PreferDualStack", Description: "IPv4 and IPv6, if the Kubernetes cluster has both."},
		{Name: "RequireDualStack", Value: "RequireDualStack", Description: "IPv4 and IPv6. The Kubernetes cluster must have both."},
	}
}

func (s *Service) check(check *rule.Check) {
	const name, ranges = rule.Path("service.name"), rule.Path("service.loadBalancerSourceRanges")
	switch {
	case !check.Given.Has(name):
	case len(validation.IsDNS1035Label(s.Name)) > 0:
		check.On(name).Refuse("%q is not a Service's name. Use up to 63 lower-case letters, digits and dashes, with a letter first.", s.Name)
	case slices.Contains([]string{"chi", "chk", "keeper", "metrics"}, strings.Split(s.Name, "-")[0]):
		check.On(name).Refuse("%q is how the operator or this package names other Services. Use another name.", s.Name)
	}
	checkLabels(check, "service.labels", s.Labels)
	checkAnnotations(check, "service.annotations", s.Annotations)

	isOpen := len(s.LoadBalancerSourceRanges) == 0
	for i := range s.LoadBalancerSourceRanges {
		isOpen = checkRange(check, ranges.Index(i), &s.LoadBalancerSourceRanges[i]).Bits() == 0 || isOpen
	}
	switch on := check.On(ranges, "service.type"); {
	case *s.Type == LoadBalancer && isOpen:
		on.Warn("the load balancer lets in every address that can reach it, which may be the internet. List the ranges that need it.")
	case *s.Type != LoadBalancer && len(s.LoadBalancerSourceRanges) > 0:
		on.Refuse("limits nothing, as only a LoadBalancer has ranges. Set service.type, or use networkPolicy.")
	}
}

// ServiceOrDefault is the Service, also where the input is left out.
func (c *Cluster) ServiceOrDefault() *Service {
	return cmp.Or(c.Service, &Service{Type: new(ClusterIP), Headless: true})
}

// IsHeadless says whether the Service has no address of its own.
func (s *Service) IsHeadless() bool { return *s.Type == ClusterIP && s.Headless }

// checkRange spells a range, or one address, as Kubernetes wants it.
func checkRange(check *rule.Check, path rule.Path, text *string) netip.Prefix {
	prefix, err := netip.ParsePrefix(*text)
	if address, notOne := netip.ParseAddr(*text); notOne == nil {
		prefix, err = address.Prefix(address.BitLen())
	}
	switch {
	case err != nil:
		check.On(path).Refuse("%q is not an address or a range. Give each its own entry, as in 10.0.0.0/8.", *text)
	case prefix != prefix.Masked():
		check.On(path).Refuse("%q could mean one address or its whole range. Write %s or %s.", *text, prefix.Addr(), prefix.Masked())
	default:
		*text = prefix.String()
	}
	return prefix
}
