package spec

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-go-provider/infer"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// Overrides is merged into the installations last.
type Overrides struct {
	Installation Shape `pulumi:"installation,optional"`
	Keeper       Shape `pulumi:"keeper,optional"`
}

// Annotate declares descriptions.
func (o *Overrides) Annotate(a infer.Annotator) {
	a.Describe(o, "Fields of the operator's custom resources, merged in last. Lists merge by `name`, and the value `_remove_` removes a field. "+
		"Fields that could lose data are refused.")
	a.Describe(&o.Installation, "Merged into the ClickHouseInstallation, in the form `{spec: {…}}`. "+
		"The pod template is named `server`, and its main container `clickhouse`.")
	a.Describe(&o.Keeper, "Merged into the managed Keeper's ClickHouseKeeperInstallation. The pod template is named `keeper`, and its main container `clickhouse-keeper`.")
}

// The names that overrides know an installation's parts by. A pod template that is pinned adds a dash and its zone.
const (
	ServerTemplate  = "server"
	ServerContainer = "clickhouse"
	KeeperTemplate  = "keeper"
	KeeperContainer = "clickhouse-keeper"
	KeeperClaimName = "data"
)

// OverriddenPodTemplate is what overrides say of one pod template. Its containers stay maps, so that a removal shows as a null.
type OverriddenPodTemplate struct {
	Name string
	Spec struct{ Containers []Shape }
}

// OverriddenPodTemplates returns the pod templates in the overrides of an installation.
func OverriddenPodTemplates(overrides Shape) []OverriddenPodTemplate {
	return As[struct {
		Spec struct {
			Templates struct{ PodTemplates []OverriddenPodTemplate }
		}
	}](overrides).Spec.Templates.PodTemplates
}

// overridable lists all that overrides may touch, with [] for an entry of a list.
// It is an allow list, because the operator has too many ways to change a host's name, volume or placement for a deny list to be complete.
var overridable = strings.Fields(`
	metadata.annotations spec.restart spec.security spec.troubleshoot
	spec.reconcile.configMapPropagationTimeout spec.reconcile.policy spec.reconcile.runtime spec.reconcile.host.wait
	spec.reconciling.configMapPropagationTimeout spec.reconciling.policy spec.reconciling.runtime
	spec.defaults.distributedDDL spec.defaults.templates.logVolumeClaimTemplate
	spec.defaults.templates.serviceTemplates spec.defaults.templates.clusterServiceTemplate spec.defaults.templates.shardServiceTemplate
	spec.configuration.settings spec.configuration.files spec.configuration.users spec.configuration.profiles spec.configuration.quotas
	spec.configuration.zookeeper.session_timeout_ms spec.configuration.zookeeper.operation_timeout_ms
	spec.configuration.zookeeper.use_compression
	spec.configuration.clusters[].pdbManaged spec.configuration.clusters[].pdbMaxUnavailable spec.configuration.clusters[].schemaPolicy
	spec.templates.serviceTemplates
	spec.templates.podTemplates[].metadata.annotations spec.templates.podTemplates[].metadata.labels
	spec.templates.podTemplates[].podDistribution spec.templates.podTemplates[].spec
	spec.templates.volumeClaimTemplates[].metadata.annotations spec.templates.volumeClaimTemplates[].metadata.labels
	spec.templates.volumeClaimTemplates[].spec.volumeAttributesClassName`)

// overridden is one installation, as its overrides are checked against it.
type overridden struct {
	*rule.Check
	container string
	// names has the entry names that each list in the installation has. nameInputs are the inputs that those names come from.
	names           map[string][]string
	nameInputs      []rule.Path
	settings, users reservations
	// accounts are the declared users. Keeper has none, and no files.
	accounts []*Account
	isServer bool
	// logClaim is the one claim template that overrides may add.
	logClaim string
}

func entryNames(cluster, template, claim string, zones []string) map[string][]string {
	templates := []string{template}
	for _, zone := range zones {
		templates = append(templates, template+"-"+zone)
	}
	return map[string][]string{"clusters": {cluster}, "podTemplates": templates, "volumeClaimTemplates": {claim}}
}

func (c *Cluster) checkOverrides(check *rule.Check, reserved reservations) {
	markRemovals(c.Overrides.Installation)
	markRemovals(c.Overrides.Keeper)
	logClaim := As[struct {
		Spec struct {
			Defaults struct {
				Templates struct{ LogVolumeClaimTemplate string }
			}
		}
	}](c.Overrides.Installation).Spec.Defaults.Templates.LogVolumeClaimTemplate
	if logClaim == c.Storage.ClaimName {
		check.On("overrides.installation.spec.defaults.templates.logVolumeClaimTemplate", "storage.claimName").Refuse(
			"%q is the data volume, which the operator would then mount for the logs alone. Use another name.", logClaim)
	}
	overridden{
		Check: check, container: ServerContainer, settings: reserved, users: c.reservedUsers(), accounts: c.accounts, isServer: true, logClaim: logClaim,
		names:      entryNames(c.ClusterName, ServerTemplate, c.Storage.ClaimName, c.Zones[:min(len(c.Zones), max(c.Replicas, 0))]),
		nameInputs: []rule.Path{"clusterName", "storage.claimName", "zones", "overrides.installation.spec.defaults"},
	}.block("overrides.installation", "", c.Overrides.Installation)
	checkFinite(check, "overrides.installation", c.Overrides.Installation)
	c.checkWritable(check)

	k := c.managedKeeper
	if k == nil {
		if len(c.Overrides.Keeper) > 0 {
			check.OnKey("overrides.keeper", KeeperInputs...).Refuse("has no effect, as this cluster has no managed Keeper. Remove it.")
		}
		return
	}
	overridden{
		Check: check, container: KeeperContainer, settings: reservedKeeperSettings,
		names:      entryNames(k.ClusterName, KeeperTemplate, KeeperClaimName, k.Zones[:min(len(k.Zones), max(k.Replicas, 0))]),
		nameInputs: k.Reads("clusterName", "zones"),
	}.block("overrides.keeper", "", c.Overrides.Keeper)
	checkFinite(check, "overrides.keeper", c.Overrides.Keeper)
}

// block checks the keys of a block whose place in overridable is pattern.
func (o overridden) block(path rule.Path, pattern string, block Shape) {
	var choices []string
	for _, allowed := range overridable {
		if rest, ok := strings.CutPrefix(allowed, pattern); ok {
			choices = append(choices, strings.Split(rest, ".")[0])
		}
	}
	for _, key := range slices.Sorted(maps.Keys(block)) {
		at := path.Key(key)
		inner, isBlock := block[key].(Shape)
		entries, isList := block[key].([]any)
		switch {
		case key == "name" && strings.HasSuffix(pattern, "[]."):
		case strings.ContainsAny(key, ".[") || !slices.Contains(choices, key) && !slices.Contains(choices, key+"[]"):
			o.OnKey(at).Refuse("cannot be overridden: it is misspelt, or could lose data without the guard seeing it. "+
				"Use the input for it. Here, overrides take %s.", rule.Public(strings.ReplaceAll(strings.Join(slices.Compact(choices), ", "), "[]", "")))
		case slices.Contains(overridable, pattern+key):
			o.leaf(at, key, pattern, block[key])
		case isList && slices.Contains(choices, key+"[]"):
			o.list(at, pattern+key+"[].", entries, o.names[key])
		case isBlock && slices.Contains(choices, key):
			o.block(at, pattern+key+".", inner)
		default:
			o.On(at).Refuse("would replace or remove all of it. Write out what is to change inside it.")
		}
	}
}

func (o overridden) list(path rule.Path, pattern string, entries []any, names []string) {
	for i, entry := range entries {
		block, _ := entry.(Shape)
		name, _ := block["name"].(string)
		if name == o.logClaim && name != "" && strings.HasSuffix(pattern, "volumeClaimTemplates[].") {
			conformed[corev1.PersistentVolumeClaimSpec](o.Check, path.Index(i).Key("spec"), block["spec"])
			continue
		}
		if !slices.Contains(names, name) {
			o.On(path.Index(i).Key("name"), o.nameInputs...).Refuse("%q is not an entry that is there, and overrides can add only the claim that logVolumeClaimTemplate names. Use %s.",
				name, strings.Join(names, " or "))
		}
		o.block(path.Index(i), pattern, block)
	}
}

// leaf checks the value of an overridable field. Some of these fields may be overridden only in part.
func (o overridden) leaf(path rule.Path, key, pattern string, value any) {
	block, isBlock := value.(Shape)
	switch {
	case key == "labels" || key == "annotations":
		o.metadata(path, key, conformed[map[string]string](o.Check, path, value))
	case key == "logVolumeClaimTemplate":
		if _, isText := value.(string); !isText && value != nil {
			o.On(path).Refuse("is not a name. Write the name of an entry of volumeClaimTemplates, as text.")
		}
	case key != "spec" && pattern != "spec.configuration.":
	case !isBlock:
		o.On(path).Refuse("would replace or remove all of it. Write out what is to change inside it.")
	case key == "spec":
		o.pod(path, block)
	case key == "settings":
		o.noRemovals(path, block)
		checkSettingsTree(o.Check, path, block, o.settings)
		for _, name := range Settings(block).Names() {
			block[name] = Settings(block).Text(name)
		}
	case !o.isServer:
		o.OnKey(path).Refuse("cannot be overridden for Keeper. Use keeper.settings.")
	case key == "files":
		o.noRemovals(path, block)
		files := conformed[map[string]string](o.Check, path, block)
		checkFiles(o.Check, path, files, o.settings, o.users)
		for name, text := range files {
			block[name] = text
		}
	default:
		o.noRemovals(path, block)
		o.access(path, key, block)
	}
}

func (o overridden) noRemovals(path rule.Path, block Shape) {
	for _, key := range slices.Sorted(maps.Keys(block)) {
		if block[key] == nil {
			o.On(path.Key(key)).Refuse("would remove what an input has set. Change that input.")
		}
	}
}

func (o overridden) metadata(path rule.Path, kind string, values map[string]string) {
	if kind == "labels" {
		checkLabels(o.Check, path, values)
		return
	}
	checkAnnotations(o.Check, path, values)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if strings.HasPrefix(key, "pulumi.com/") || strings.HasSuffix(key, "kubernetes.io/storage-class") {
			o.OnKey(path.Key(key)).Refuse("changes how Pulumi applies the installation, or which class a volume has. Remove it.")
		}
	}
}

var accessPath = regexp.MustCompile(`^[A-Za-z_][\w-]*(/[A-Za-z_]\w*){1,100}$`)

// access keeps overrides away from the users that Jobs, the operator and connection Secrets rely on.
func (o overridden) access(path rule.Path, section string, block Shape) {
	for _, key := range slices.Sorted(maps.Keys(block)) {
		name, field, _ := strings.Cut(key, "/")
		isDeclared := slices.ContainsFunc(o.accounts, func(a *Account) bool { return a.Name == name })
		if _, isReserved := o.users.covering(section + "/" + name); isReserved || name == JobsUser || section == "users" && (!isDeclared || strings.HasPrefix(field, "password")) {
			o.OnKey(path.Key(key)).Refuse("is not part of one of your users or profiles, or is a password. Declare the user in users.")
		}
		if _, isList := block[key].([]any); isList {
			block[key] = conform(o.Check, path.Key(key), block[key], reflect.TypeFor[[]string]())
		} else if checkSettingValue(o.Check, path.Key(key), block[key]); block[key] != nil {
			block[key] = Settings(block).Text(key)
		}
		if !accessPath.MatchString(key) {
			o.OnKey(path.Key(key)).Refuse("is not a name and a path inside it, as in app/networks/host_regexp.")
		}
	}
}

// Overrides may not set these fields. Some have an input in pod, where they are checked. The others decide what runs on the data, or where.
var (
	guardedPodFields       = []string{"affinity", "nodeName", "nodeSelector", "serviceAccount", "serviceAccountName", "volumes"}
	guardedContainerFields = []string{"args", "command", "env", "envFrom", "image", "volumeDevices", "volumeMounts"}
)

func (o overridden) pod(path rule.Path, pod Shape) {
	refuse := func(path rule.Path, block Shape, fields []string) {
		for _, field := range fields {
			if _, isThere := block[field]; isThere {
				o.OnKey(path.Key(field)).Refuse("cannot be overridden, as that could lose data without the guard seeing it. Use pod, image or version.")
			}
		}
	}
	checkShape[corev1.PodSpec](o.Check, path, pod)
	refuse(path, pod, guardedPodFields)
	value, isThere := pod["containers"]
	if isThere && value == nil {
		o.On(path.Key("containers")).Refuse("would remove the main container. Leave it out.")
	}
	containers, _ := value.([]any)
	for i, entry := range containers {
		container, _ := entry.(Shape)
		if name, _ := container["name"].(string); name == "" {
			o.On(path.Key("containers").Index(i).Key("name")).Refuse("is required. The main container is %s.", rule.Public(o.container))
		} else if name == o.container {
			refuse(path.Key("containers").Index(i), container, guardedContainerFields)
		}
	}
}
