package adopt

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/distribution/reference"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

type claimTemplate struct {
	Name string
	Spec corev1.PersistentVolumeClaimSpec
}

// host is a server or a Keeper member.
type host struct {
	cluster                                     string
	shard, replica, shards, replicas            int
	version, claim, size, class, deletionPolicy string
	// zones has the zone that each replica of the host's shard is pinned to.
	zones []string
	// mountsConfig is set if the pod mounts configuration from outside the installation.
	mountsConfig bool
}

func (h *host) facts(prefix string) map[string]string {
	zones := strings.Join(h.zones, ",")
	if !slices.ContainsFunc(h.zones, func(zone string) bool { return zone != anyZone }) {
		zones = ""
	}
	return map[string]string{
		prefix + "clusterName": h.cluster, prefix + "replicas": strconv.Itoa(h.replicas), prefix + "zones": zones,
		prefix + "version": h.version, prefix + "storage.size": h.size, prefix + "storage.storageClassName": h.class,
	}
}

const (
	anyZone    = "any"
	copyRemedy = "Copy its data to a new cluster instead."
)

// readHosts reads each host's StatefulSet and claim. A host counts as having the given storage class if its claim or its claim template does.
func readHosts(live *installation, prefix, dataFolder string, class *string, read Reader) ([]*host, error) {
	if len(live.Status.Pods) == 0 {
		return nil, refuse("the installation lists no pod, so there is no telling what it holds. Let an operator reconcile it first.")
	}
	podName := regexp.MustCompile(`^` + prefix + `(.+)-(0|[1-9]\d{0,2})-(0|[1-9]\d{0,2})-0$`)
	var hosts []*host
	zones, shards := map[int][]string{}, 0
	for _, entry := range live.Status.Pods {
		pod, _ := entry.(string)
		match := podName.FindStringSubmatch(pod)
		if match == nil || len(hosts) > 0 && match[1] != hosts[0].cluster {
			return nil, refuse("pod %s is of a second cluster, or has a shard, replica or template with a name of its own, "+
				"so no input finds its volume. %s", pod, copyRemedy)
		}
		h := &host{cluster: match[1]}
		h.shard, _ = strconv.Atoi(match[2])
		h.replica, _ = strconv.Atoi(match[3])
		object := read("StatefulSet", strings.TrimSuffix(pod, "-0"))
		if object == nil {
			return nil, nil
		}
		set := spec.As[appsv1.StatefulSet](object)
		if err := h.readPod(pod, &set, dataFolder); err != nil {
			return nil, err
		}
		if err := h.checkOtherClaims(pod, &set, read); err != nil {
			return nil, err
		}
		h.readClaim(spec.As[corev1.PersistentVolumeClaim](read("PersistentVolumeClaim", h.claim+"-"+pod)), live, class)
		for len(zones[h.shard]) <= h.replica {
			zones[h.shard] = append(zones[h.shard], anyZone)
		}
		zones[h.shard][h.replica], shards, hosts = pinnedZone(&set.Spec.Template.Spec), max(shards, h.shard+1), append(hosts, h)
	}
	for _, h := range hosts {
		h.zones, h.shards, h.replicas = zones[h.shard], shards, len(zones[h.shard])
	}
	return hosts, nil
}

var (
	configFolder = regexp.MustCompile(`^/etc/clickhouse-(server|keeper)($|/(keeper_)?conf(ig)?\.)`)
	fromOperator = regexp.MustCompile(`^ch[ik]-`)
)

// claims lists the claim templates that a pod has a volume from.
func claims(pod string, set *appsv1.StatefulSet) (templates []string) {
	for _, template := range set.Spec.VolumeClaimTemplates {
		templates = append(templates, template.Name)
	}
	for _, v := range set.Spec.Template.Spec.Volumes {
		if v.PersistentVolumeClaim != nil && v.PersistentVolumeClaim.ClaimName == v.Name+"-"+pod {
			templates = append(templates, v.Name)
		}
	}
	return templates
}

// checkOtherClaims refuses a further volume, such as one for logs, unless it is retained. No input declares it, so the operator would delete it.
func (h *host) checkOtherClaims(pod string, set *appsv1.StatefulSet, read Reader) error {
	for _, template := range claims(pod, set) {
		if template == h.claim {
			continue
		}
		name := template + "-" + pod
		if claim := read("PersistentVolumeClaim", name); claim != nil && policyOf(spec.As[corev1.PersistentVolumeClaim](claim)) != string(spec.Retain) {
			return refuse("no input keeps the volume %s, so the operator would delete it. Give its claim template reclaimPolicy: Retain first.", name)
		}
	}
	return nil
}

func policyOf(claim corev1.PersistentVolumeClaim) string {
	return cmp.Or(claim.Labels["clickhouse.altinity.com/reclaimPolicy"], claim.Labels["clickhouse-keeper.altinity.com/reclaimPolicy"], string(spec.Delete))
}

func (h *host) readPod(name string, set *appsv1.StatefulSet, dataFolder string) error {
	pod := &set.Spec.Template.Spec
	main := pod.Containers[max(0, slices.IndexFunc(pod.Containers, func(c corev1.Container) bool {
		return c.Name == spec.ServerContainer || c.Name == spec.KeeperContainer
	}))]
	image, _ := reference.Parse(main.Image)
	if tagged, ok := image.(reference.Tagged); ok {
		h.version = tagged.Tag()
	}
	if spec.Version(h.version).Series() == (spec.Series{}) {
		return refuse("the image of %s has no version in its tag, so this could be a downgrade. Give it the tag of the version that it runs first.", name)
	}
	for _, mount := range main.VolumeMounts {
		isClaim := slices.Contains(claims(name, set), mount.Name)
		switch folder := strings.TrimSuffix(mount.MountPath, "/"); {
		case folder == dataFolder && isClaim && mount.SubPath+mount.SubPathExpr == "":
			h.claim = mount.Name
		case strings.HasPrefix(folder, dataFolder+"/") && isClaim:
			return refuse("%s keeps part of its data on a second volume, at %s. %s", name, folder, copyRemedy)
		case configFolder.MatchString(folder) && !fromOperator.MatchString(mount.Name):
			h.mountsConfig = true
		}
	}
	if h.claim == "" {
		return refuse("%s does not have %s at the root of a volume from a claim template, so a new pod would start empty. %s", name, dataFolder, copyRemedy)
	}
	return nil
}

func (h *host) readClaim(claim corev1.PersistentVolumeClaim, live *installation, wanted *string) {
	h.size = claim.Spec.Resources.Requests.Storage().String()
	h.deletionPolicy = policyOf(claim)
	h.class = guard.ClassFact(claim.Spec.StorageClassName)
	for _, template := range live.Spec.Templates.VolumeClaimTemplates {
		if template.Name == h.claim && h.class != guard.ClassFact(wanted) {
			h.class = guard.ClassFact(template.Spec.StorageClassName)
		}
	}
}

func pinnedZone(pod *corev1.PodSpec) string {
	zone := pod.NodeSelector[corev1.LabelTopologyZone]
	if pod.Affinity != nil && pod.Affinity.NodeAffinity != nil {
		if required := pod.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution; required != nil && len(required.NodeSelectorTerms) == 1 {
			for _, term := range required.NodeSelectorTerms[0].MatchExpressions {
				if term.Key == corev1.LabelTopologyZone && term.Operator == corev1.NodeSelectorOpIn && len(term.Values) == 1 {
					zone = term.Values[0]
				}
			}
		}
	}
	return cmp.Or(zone, anyZone)
}
