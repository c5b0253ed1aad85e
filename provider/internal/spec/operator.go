package spec

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/pulumi/pulumi-go-provider/infer"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// Operator is the inputs of ClickHouseOperator.
type Operator struct {
	Name            string              `pulumi:"name,optional"`
	Namespace       string              `pulumi:"namespace,optional"`
	Version         string              `pulumi:"version,optional"`
	Chart           *Chart              `pulumi:"chart,optional"`
	WatchNamespaces []string            `pulumi:"watchNamespaces,optional"`
	Metrics         *OperatorMetrics    `pulumi:"metrics,optional"`
	CRDHook         *CrdHook            `pulumi:"crdHook,optional"`
	Resources       *Resources          `pulumi:"resources,optional"`
	OpenShift       bool                `pulumi:"openShift,optional"`
	CustomValues    map[string]any      `pulumi:"customValues,optional"`
	Monitoring      *OperatorMonitoring `pulumi:"monitoring,optional"`
	ServiceMonitor  *PrometheusKind     `pulumi:"serviceMonitor,optional"`
	Alerts          *PrometheusKind     `pulumi:"alerts,optional"`
	AdoptExisting   bool                `pulumi:"adoptExisting,optional" input:"known"`
	Shared          bool                `pulumi:"shared,optional"`
	AllowChanges    []string            `pulumi:"allowChanges,optional"`
	Timeout         Duration            `pulumi:"timeout,optional"`
}

// Annotate declares descriptions and defaults.
func (o *Operator) Annotate(a infer.Annotator) {
	a.Describe(&o.Name, "The name of the Helm release and of the Deployment.")
	a.SetDefault(&o.Name, "clickhouse-operator")
	a.Describe(&o.Namespace, "The operator's own namespace. It is created if missing, and never deleted.")
	a.SetDefault(&o.Namespace, "clickhouse-system")
	a.Describe(&o.Version, "The Helm chart's version, 0.27.2 or later. A change may restart every server, so upgrading this package never changes the default.")
	a.SetDefault(&o.Version, "0.27.4")
	a.Describe(&o.Chart, "Where the chart comes from.")
	a.SetDefault(&o.Chart, Chart{})
	a.Describe(&o.WatchNamespaces, "The namespaces that the operator watches, as exact names, not patterns. Default: all.")
	a.Describe(&o.Metrics, "The sidecar that exports the servers' metrics.")
	a.SetDefault(&o.Metrics, OperatorMetrics{})
	a.Describe(&o.CRDHook, "The chart's hook Job, which updates the CRDs before an install or upgrade.")
	a.SetDefault(&o.CRDHook, CrdHook{})
	a.Describe(&o.Resources, "CPU and memory of the operator's container.")
	a.SetDefault(&o.Resources, Resources{})
	a.Describe(&o.OpenShift, openShiftDescription)
	a.SetDefault(&o.OpenShift, false)
	a.Describe(&o.CustomValues, "Extra Helm values, deep-merged over those that this package sets. "+
		"The value `_remove_` removes a key, whether this package or the chart sets it.")
	a.Describe(&o.Monitoring, "Who may scrape the operator.")
	a.SetDefault(&o.Monitoring, OperatorMonitoring{})
	a.Describe(&o.ServiceMonitor, "A ServiceMonitor for the operator and its exporter.")
	a.SetDefault(&o.ServiceMonitor, PrometheusKind{})
	a.Describe(&o.Alerts, "A PrometheusRule with alerts on the operator.")
	a.SetDefault(&o.Alerts, PrometheusKind{})
	a.Describe(&o.AdoptExisting, "Takes over an existing Helm release of this name and namespace. Remove this input after that update.")
	a.SetDefault(&o.AdoptExisting, false)
	a.Describe(&o.Shared, "Leaves the operator running after `pulumi destroy`, because clusters in other stacks may need it. The next `pulumi up` manages it again. "+
		"To uninstall it, set this to `false` and run `pulumi up` before you destroy.")
	a.SetDefault(&o.Shared, true)
	a.Describe(&o.AllowChanges, allowChangesDescription)
	a.Describe(&o.Timeout, "How long an install, upgrade or removal may take.")
	a.SetDefault(&o.Timeout, "10m")
}

// Earlier operators write setting values into XML unescaped, and their chart has no watchNamespaces.
var oldestOperator = version.MustParseSemantic("0.27.2")

// The chart's Job <name>-crd-install must fit in 63 characters.
const maxOperatorName = 51

// CheckAndFill applies the rules. It also changes the inputs: it brings them into canonical form, and fills in what is derived from them.
func (o *Operator) CheckAndFill(_ string, check *rule.Check) {
	checkDNSLabel(check, "name", o.Name)
	// The name also names a Service, so it cannot start with a digit.
	if len(o.Name) > maxOperatorName || strings.IndexAny(o.Name, "0123456789") == 0 {
		check.On("name").Refuse("%q cannot name the chart's objects. Start with a letter, and use at most 51 characters.", o.Name)
	}
	checkDNSLabel(check, "namespace", o.Namespace)
	switch parsed, err := version.ParseSemantic(o.Version); {
	case err != nil:
		check.On("version").Refuse(`%q is not a chart version. Write all three numbers, as in "0.27.4".`, o.Version)
	case parsed.LessThan(oldestOperator):
		check.On("version").Refuse("%q is too old. Use %s or later.", o.Version, rule.Public(oldestOperator.String()))
	default:
		o.Version = parsed.String()
	}
	o.Chart.check(check)
	o.checkWatchNamespaces(check)
	o.Resources.check(check, "resources")
	checkDNSLabel(check, "monitoring.scrapeNamespace", o.Monitoring.ScrapeNamespace)
	checkPrometheusKinds(check, "", o.ServiceMonitor, o.Alerts)
	o.Timeout.checkTimeout(check)
	warnOfSecretNames(check, "name", "namespace")
}

// Wait is how long Helm may take.
func (o *Operator) Wait() time.Duration { return o.Timeout.Or(0) }

func (o *Operator) checkWatchNamespaces(check *rule.Check) {
	const path = rule.Path("watchNamespaces")
	for i, name := range o.WatchNamespaces {
		checkDNSLabel(check, path.Index(i), name)
	}
	if check.Given.Has(path) && len(o.WatchNamespaces) == 0 {
		check.On(path).Refuse("is empty, which could mean none or all. Name a namespace, or leave it out to watch all.")
	}
	if check.Given.Has(path) && check.Given.Has("customValues.watchNamespaces") {
		check.OnKey("customValues.watchNamespaces").Refuse("would replace watchNamespaces, which clusters are checked against. Keep one of them.")
	}
	slices.Sort(o.WatchNamespaces)
	o.WatchNamespaces = slices.Compact(o.WatchNamespaces)
}

// Chart says where the operator's Helm chart comes from.
type Chart struct {
	Repository string `pulumi:"repository,optional"`
	Path       string `pulumi:"path,optional"`
}

// Annotate declares descriptions and defaults.
func (c *Chart) Annotate(a infer.Annotator) {
	a.Describe(c, "Where the operator's Helm chart comes from: a repository or a path.")
	a.Describe(&c.Repository, "A Helm repository (`https://` or `oci://`) that holds `altinity-clickhouse-operator`.")
	a.SetDefault(&c.Repository, "https://helm.altinity.com")
	a.Describe(&c.Path, "The path of a local chart, as a folder or an archive, instead of `repository`. `version` must match the chart's version.")
}

func (c *Chart) check(check *rule.Check) {
	c.Repository = strings.TrimRight(c.Repository, "/")
	address, err := url.Parse(c.Repository)
	if err != nil || address.Host == "" || !slices.Contains([]string{"http", "https", "oci"}, address.Scheme) {
		// The value stays out of the message, as an address may hold a login.
		check.On("chart.repository").Refuse("is not the address of a Helm repository. Start it with https:// or oci://, or use chart.path for a local chart.")
	}
	if !check.Given.Has("chart.path") {
		return
	}
	if c.Path == "" {
		check.On("chart.path").Refuse("is empty. Name the chart's folder or archive, or leave it out.")
	}
	if check.Given.Has("chart.repository") {
		check.On("chart.path", "chart.repository").Refuse("is a second source beside chart.repository. Keep one of them.")
	}
}

// OperatorMetrics is the operator's metrics sidecar.
type OperatorMetrics struct {
	Enabled bool `pulumi:"enabled,optional" input:"known"`
}

// Annotate declares descriptions and defaults.
func (m *OperatorMetrics) Annotate(a infer.Annotator) {
	a.Describe(m, "The operator's sidecar that exports the servers' metrics on port 8888.")
	a.Describe(&m.Enabled, "Whether the sidecar runs.")
	a.SetDefault(&m.Enabled, true)
}

// CrdHook is the chart's Job that applies the CRDs. It is not spelt CRDHook, because the type's name goes into the schema.
type CrdHook struct {
	Enabled bool `pulumi:"enabled,optional" input:"known"`
}

// Annotate declares descriptions and defaults.
func (h *CrdHook) Annotate(a infer.Annotator) {
	a.Describe(h, "The chart's Job that applies the CRDs.")
	a.Describe(&h.Enabled, "Whether the Job runs. Without it a first install works, but an upgrade leaves the old CRDs.")
	a.SetDefault(&h.Enabled, true)
}
