package render

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

const chiVersion, chiKind = "clickhouse.altinity.com/v1", "ClickHouseInstallation"

// The operator copies an installation's annotations to its pods, so these can never change without a restart.
var installationAnnotations = map[string]string{
	// After kubectl edit, the next up takes its fields back.
	"pulumi.com/patchForce": "true",
	// In the foreground, StatefulSets would go before the operator has dealt with their volumes.
	"pulumi.com/deletionPropagationPolicy": "background",
}

// installation completes what a ClickHouseInstallation and a ClickHouseKeeperInstallation have in common.
func installation(home *spec.Home, apiVersion, kind string, isPaused bool, content tree, reads []rule.Path) Object {
	// Stated, so that a refresh sees a hand edit of them as drift.
	content["stop"], content["suspend"] = "no", "no"
	if isPaused {
		content["stop"] = "yes"
	}
	if home.ClusterDomain != spec.DefaultClusterDomain {
		content["namespaceDomainPattern"] = "%s.svc." + home.ClusterDomain
	}
	o := object(home, apiVersion, kind, home.Name)
	o.Annotations = from(installationAnnotations)
	o.Content = from(tree{"spec": content}, append(reads, "name", "labels", "clusterDomain", "deletionPolicy", "paused")...)
	return o
}

// cluster is an installation's one cluster. Its disruption budget lets a drain take one pod at a time.
func cluster(name string, layout tree) tree {
	return tree{"name": name, "layout": layout, "pdbManaged": "yes", "pdbMaxUnavailable": 1}
}

// Installation is the ClickHouseInstallation.
func Installation(c *spec.Cluster) Object {
	config := ServerConfig(c)
	maps.Copy(config.Files, startFiles(c))
	config.Settings["macros/"+spec.ConfigurationMacro] = ConfigDigest(c)

	servers := replicaSet{template: spec.ServerTemplate, labelPrefix: "clickhouse.altinity.com/", kind: "chi", count: c.Replicas, zones: c.Zones, given: c.Pod}
	pod, _ := serverPod(c)
	layout, podTemplates := servers.place(&c.Home, pod)
	layout["shardsCount"] = c.Shards
	only := cluster(c.ClusterName, layout)
	// Without it, servers would query each other as the user default.
	only["secret"] = tree{"valueFrom": untyped(secretKey(names.InternalSecret(c), clusterSecretKey))}
	if c.RequiresTLS() {
		only["secure"], only["insecure"] = "yes", "no"
	}

	defaults := servers.defaults(&c.Home, c.Storage.ClaimName)
	if c.Storage.SelfDescribing() {
		// A StatefulSet replaces a lost volume by itself, where the operator waits for the next change. The price is a restart when it grows.
		defaults["storageManagement"].(tree)["provisioner"] = "StatefulSet"
	}
	access := installedAccess(c)
	configuration := tree{
		"clusters": list{only},
		"users":    access.users,
		"profiles": access.profiles,
		"settings": untyped(&config.Settings),
		"files":    untyped(&config.Files),
	}
	if len(access.quotas) > 0 {
		configuration["quotas"] = access.quotas
	}
	if section := zookeeper(c); section != nil {
		configuration["zookeeper"] = section
	}
	templates := tree{
		"podTemplates":         podTemplates,
		"volumeClaimTemplates": list{claimTemplate(c.Storage.ClaimName, c.Storage.Size, c.Storage.StorageClassName)},
	}
	if service := serviceTemplate(c); service != nil {
		templates["serviceTemplates"], defaults["templates"].(tree)["serviceTemplate"] = list{service}, serviceTemplateName
	}
	return override(installation(&c.Home, chiVersion, chiKind, c.Paused, tree{
		"taskID":        TaskID,
		"troubleshoot":  "no",
		"reconcile":     tree{"configMapPropagationTimeout": propagationSeconds(c)},
		"defaults":      defaults,
		"configuration": configuration,
		"templates":     templates,
	}, slices.Concat(ConfigInputs(c), MountedInputs(c), authInputs, spec.KeeperChoice, []rule.Path{
		"namespace", "clusterName", "zones", "image", "storage", "podResources", "probes", "allowChanges",
		"keeper.replicas", "keeper.clusterName", "pod", "service",
	})), c.Overrides.Installation, "overrides.installation", spec.ServerTemplate)
}

// propagationSeconds is how long the operator pauses between writing a ConfigMap and its next step on a host.
//
// A new pod gets the current files at once, and the verify Job waits for the rest, so the files need no pause. But between taking a
// replica out of the Service and stopping it, the pause is what lets clients' DNS caches forget it. A lone replica is never taken out.
func propagationSeconds(c *spec.Cluster) int {
	if c.Replicas > 1 {
		return 10
	}
	return 1
}

// zookeeper lists the members. The operator's own reference to a Keeper goes on with none if it finds none.
func zookeeper(c *spec.Cluster) tree {
	if managed := c.ManagedKeeper(); managed != nil {
		return KeeperConnection(managed).Value
	}
	external := c.ExternalKeeper()
	if external == nil {
		return nil
	}
	section := tree{"nodes": nodeList(external.Nodes)}
	if *external.Root != "" {
		section["root"] = *external.Root
	}
	return section
}

// serverPod has in its environment a digest of itself and of what a server reads only when it starts, so that a change
// to either replaces the pod, once. Otherwise the operator restarts the server in place first: maybe before kubelet has
// delivered the new files, and not at all when going back from a revision that never completed.
func serverPod(c *spec.Cluster) (pod corev1.PodSpec, digest string) {
	pod = podOf(corev1.Container{
		Name:    spec.ServerContainer,
		Command: []string{"sh", configRoot + startScript},
		Env: []corev1.EnvVar{
			// The entrypoint would write to users.d, which is read-only. The operator sets this only where there is no command.
			{Name: "CLICKHOUSE_SKIP_USER_SETUP", Value: "1"},
			envFromSecret(interserverVariable, names.InternalSecret(c), interserverPasswordKey),
		},
		Resources:      resources(c.PodResources),
		StartupProbe:   probe(c, c.Probes.Startup),
		LivenessProbe:  probe(c, c.Probes.Liveness),
		ReadinessProbe: probe(c, c.Probes.Readiness),
	}, c.Image, c.Version)
	AdmitLikeAServer(&pod, c)
	MountPasswords(&pod.Containers[0], c)
	MountCertificate(&pod, c)
	customize(&pod, c.Pod)
	digest = Sum(untyped(&pod), labels(&c.Home), startupDigest(c))
	pod.Containers[0].Env = append(pod.Containers[0].Env, corev1.EnvVar{Name: "PULUMI_POD_TEMPLATE_DIGEST", Value: digest})
	return pod, digest
}

// PodDigest is the value by which a server's pod is known to have the current template.
func PodDigest(c *spec.Cluster) string {
	_, digest := serverPod(c)
	return digest
}
