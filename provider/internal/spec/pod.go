package spec

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-go-provider/infer"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// Pod is what users add to the pods of the servers or of Keeper.
type Pod struct {
	Labels                    map[string]string `pulumi:"labels,optional"`
	Annotations               map[string]string `pulumi:"annotations,optional"`
	NodeSelector              map[string]string `pulumi:"nodeSelector,optional"`
	Tolerations               []Shape           `pulumi:"tolerations,optional"`
	Affinity                  Shape             `pulumi:"affinity,optional"`
	TopologySpreadConstraints []Shape           `pulumi:"topologySpreadConstraints,optional"`
	PriorityClassName         string            `pulumi:"priorityClassName,optional"`
	ServiceAccountName        string            `pulumi:"serviceAccountName,optional"`
	SecurityContext           Shape             `pulumi:"securityContext,optional"`
	ContainerSecurityContext  Shape             `pulumi:"containerSecurityContext,optional"`
	Env                       []Shape           `pulumi:"env,optional"`
	EnvFrom                   []Shape           `pulumi:"envFrom,optional"`
	Volumes                   []Shape           `pulumi:"volumes,optional"`
	VolumeMounts              []Shape           `pulumi:"volumeMounts,optional"`
	InitContainers            []Shape           `pulumi:"initContainers,optional"`
}

// Annotate declares descriptions.
func (p *Pod) Annotate(a infer.Annotator) {
	a.Describe(p, "Additions to a pod, written as in a Kubernetes pod spec. A change restarts the pod.")
	a.Describe(&p.Labels, "Labels for these pods only.")
	a.Describe(&p.Annotations, "Annotations of the pods. Istio and Linkerd sidecar injection is off by default, and their annotations turn it back on.")
	a.Describe(&p.NodeSelector, "Labels that a node must have.")
	a.Describe(&p.Tolerations, "Tolerations of the pods. The Jobs get them too. A managed Keeper inherits the servers' unless it has its own.")
	a.Describe(&p.Affinity, "Affinity of the pods. It applies in addition to `zones`: a node must satisfy both.")
	a.Describe(&p.TopologySpreadConstraints, "Topology spread constraints. One on `topology.kubernetes.io/zone` replaces the default spread across zones.")
	a.Describe(&p.PriorityClassName, "The name of an existing PriorityClass.")
	a.Describe(&p.ServiceAccountName, "The name of an existing ServiceAccount. If the servers use an IAM role, set `serviceAccountName` in `objectStore.auth` instead.")
	a.Describe(&p.SecurityContext, "Merged over the pod's default security context, which meets the `restricted` Pod Security Standard. "+
		"The value `_remove_` removes a field. The Jobs get it too.")
	a.Describe(&p.ContainerSecurityContext, "Merged over the main container's default security context. The value `_remove_` removes a field.")
	a.Describe(&p.Env, "Extra environment variables for the main container.")
	a.Describe(&p.EnvFrom, "Extra ConfigMaps and Secrets from which the main container takes environment variables.")
	a.Describe(&p.Volumes, "Extra volumes for the pod.")
	a.Describe(&p.VolumeMounts, "Extra volume mounts for the main container. A mount that would hide data or configuration is refused.")
	a.Describe(&p.InitContainers, "Init containers. One without a `securityContext` gets one that meets the `restricted` Pod Security Standard.")
}

// OwnVolumePrefix starts the names of the volumes that this package adds to a pod.
const OwnVolumePrefix = "pulumi-"

var (
	reservedVariable = regexp.MustCompile(`^(PULUMI_.*|CLICKHOUSE_(CONFIG|DATA_DIR|SKIP_USER_SETUP|INTERNODE_CLUSTER_SECRET))$`)
	reservedFolders  = []string{
		DataFolder, KeeperDataFolder, "/etc/clickhouse-keeper",
		"/etc/clickhouse-server/config.d", "/etc/clickhouse-server/conf.d", "/etc/clickhouse-server/users.d",
		"/etc/clickhouse-server/config.xml", "/etc/clickhouse-server/users.xml",
	}
	holdsNoTables = regexp.MustCompile(`^` + DataFolder + `/(user_scripts|user_files|format_schemas|tmp)(/|$)`)
)

// check applies the rules for a pod. claim is the name of the data volume, and claimInputs are the inputs that the name comes from.
func (p *Pod) check(check *rule.Check, at rule.Path, claim string, claimInputs ...rule.Path) {
	checkLabels(check, at.Key("labels"), p.Labels)
	checkAnnotations(check, at.Key("annotations"), p.Annotations)
	checkLabels(check, at.Key("nodeSelector"), p.NodeSelector)
	for input, name := range map[string]string{"priorityClassName": p.PriorityClassName, "serviceAccountName": p.ServiceAccountName} {
		if name != "" {
			checkDNSName(check, at.Key(input), name)
		}
	}
	checkShapes[corev1.Toleration](check, at.Key("tolerations"), p.Tolerations)
	checkShape[corev1.Affinity](check, at.Key("affinity"), p.Affinity)
	checkShapes[corev1.TopologySpreadConstraint](check, at.Key("topologySpreadConstraints"), p.TopologySpreadConstraints)
	markRemovals(p.SecurityContext)
	markRemovals(p.ContainerSecurityContext)
	checkShape[corev1.PodSecurityContext](check, at.Key("securityContext"), p.SecurityContext)
	checkShape[corev1.SecurityContext](check, at.Key("containerSecurityContext"), p.ContainerSecurityContext)
	checkShapes[corev1.EnvVar](check, at.Key("env"), p.Env)
	checkShapes[corev1.EnvFromSource](check, at.Key("envFrom"), p.EnvFrom)
	checkShapes[corev1.Volume](check, at.Key("volumes"), p.Volumes)
	checkShapes[corev1.VolumeMount](check, at.Key("volumeMounts"), p.VolumeMounts)
	checkShapes[corev1.Container](check, at.Key("initContainers"), p.InitContainers)

	for i, variable := range As[[]corev1.EnvVar](p.Env) {
		if reservedVariable.MatchString(variable.Name) {
			check.On(at.Key("env").Index(i).Key("name")).Refuse("%q is set by this package or by the operator. Use another name.", variable.Name)
		}
	}
	for i, volume := range As[[]corev1.Volume](p.Volumes) {
		if volume.Name == claim || strings.HasPrefix(volume.Name, OwnVolumePrefix) {
			check.On(at.Key("volumes").Index(i).Key("name"), claimInputs...).Refuse(
				"%q would take the place of the data volume, or of one of this package's. Use another name.", volume.Name)
		}
	}
	for i, mount := range As[[]corev1.VolumeMount](p.VolumeMounts) {
		input, folder := at.Key("volumeMounts").Index(i), path.Clean("/"+mount.MountPath)
		overlaps := func(reserved string) bool {
			return strings.HasPrefix(folder+"/", reserved+"/") || strings.HasPrefix(reserved, folder+"/")
		}
		if slices.ContainsFunc(reservedFolders, overlaps) && !holdsNoTables.MatchString(folder) {
			check.On(input.Key("mountPath")).Refuse("%q would hide data or configuration. Mount it elsewhere; configuration goes in files.", mount.MountPath)
		}
		if mount.Name == claim {
			check.On(input.Key("name"), claimInputs...).Refuse("%q is the data volume, which the operator then would not mount in its place. Remove it.", claim)
		}
	}
}

// leaveIDsToPlatform removes the ids that a pod has by default. Those that the user has given stay.
func (p *Pod) leaveIDsToPlatform() {
	context := Shape{"runAsUser": nil, "runAsGroup": nil, "fsGroup": nil}
	maps.Copy(context, p.SecurityContext)
	p.SecurityContext = context
}

func checkAnnotations(check *rule.Check, at rule.Path, annotations map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		if len(content.IsLabelKey(strings.ToLower(key))) > 0 {
			check.OnKey(at.Key(key)).Refuse("is not an annotation's key. Use up to 63 letters, digits, dashes, dots and underscores, " +
				"after an optional prefix such as example.com/.")
		}
	}
}

// checkFirstStart refuses what the official image's entrypoint would act on. It would make a user only by writing to users.d, which it cannot.
// And it would make a database or run a script as the user default, which is locked.
func (p *Pod) checkFirstStart(check *rule.Check) {
	instead := map[string]rule.Public{
		"CLICKHOUSE_DB": "databases", "CLICKHOUSE_USER": "users", "CLICKHOUSE_PASSWORD": "users", "CLICKHOUSE_PASSWORD_FILE": "users",
		"CLICKHOUSE_DEFAULT_ACCESS_MANAGEMENT": "admin",
	}
	for i, variable := range As[[]corev1.EnvVar](p.Env) {
		if input := instead[variable.Name]; input != "" {
			check.On(rule.Path("pod.env").Index(i).Key("name")).Refuse("%q is for the image's first start, and does not work under the operator. Use the input %s.", variable.Name, input)
		}
	}
	for i, mount := range As[[]corev1.VolumeMount](p.VolumeMounts) {
		if isWithin(mount.MountPath, "/docker-entrypoint-initdb.d") {
			check.On(rule.Path("pod.volumeMounts").Index(i).Key("mountPath")).Refuse("the image would run these scripts as the user default, which is locked. " +
				"Put their statements in a ClickHouseSchema.")
		}
	}
}

func (c *Cluster) checkPod(check *rule.Check) {
	c.Pod.check(check, "pod", c.Storage.ClaimName, "storage.claimName")
	c.Pod.checkFirstStart(check)
	if c.OpenShift {
		c.Pod.leaveIDsToPlatform()
	}
	if check.Given.Has("pod.serviceAccountName") && c.ObjectStore != nil && c.ObjectStore.Auth.Role() != nil {
		check.OnKey("pod.serviceAccountName").Refuse("would not be the one that may assume the role. Set serviceAccountName in objectStore.auth instead.")
	}
}
