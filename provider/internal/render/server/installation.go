package server

import (
	"maps"
	"slices"
	"strconv"

	"github.com/beevik/etree"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/altinity"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/keeper"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Installation is the ClickHouseInstallation.
func Installation(c *spec.Cluster, history guard.History) kube.Object {
	config := ConfigOf(c)
	maps.Copy(config.Files, startFiles(c))
	maps.Copy(config.Files, readinessFiles(c))
	addFirstKeeper(config, c)
	config.Settings["macros/"+spec.ConfigurationMacro] = ConfigDigest(c)

	servers := altinity.Replicas{Template: spec.ServerTemplate, Label: altinity.ServerLabel, Count: c.Replicas, Zones: c.Zones, Given: c.Pod}
	pod, _ := serverPod(c)
	layout, podTemplates := servers.Layout(&c.Installation, pod)
	layout["shardsCount"] = c.Shards
	only := altinity.Cluster(c.ClusterName, layout)
	// Without a cluster secret, servers would query each other as the user default.
	only["secret"] = kube.Tree{"valueFrom": kube.Untyped(kube.SecretKeyRef(names.Of(c).InternalSecret(), clusterSecretKey))}
	if c.RequiresTLS() {
		only["secure"], only["insecure"] = "yes", "no"
	}
	if c.HasKeeper() {
		// The plugin copies the schema. The operator would bring back a table that only a returning host still has, and cannot make some.
		only["schemaPolicy"] = kube.Tree{"replica": "None", "shard": "None"}
	}

	defaults := servers.Defaults(&c.Installation, c.Storage.ClaimName)
	if c.Storage.SelfDescribing() {
		// A StatefulSet recreates a lost PVC by itself, whereas the operator does so only at the next reconcile. The price is a
		// restart when the volume grows.
		defaults["storageManagement"].(kube.Tree)["provisioner"] = "StatefulSet"
	}
	access := installedAccess(c)
	configuration := kube.Tree{
		"clusters": kube.List{only},
		"users":    access.users,
		"profiles": access.profiles,
		"settings": kube.Untyped(&config.Settings),
		"files":    kube.Untyped(&config.Files),
	}
	if len(access.quotas) > 0 {
		configuration["quotas"] = access.quotas
	}
	if section := zookeeper(c); section != nil {
		configuration["zookeeper"] = section
	}
	templates := kube.Tree{
		"podTemplates":         podTemplates,
		"volumeClaimTemplates": kube.List{altinity.ClaimTemplate(c.Storage.ClaimName, c.Storage.Size, c.Storage.StorageClassName)},
	}
	if service := serviceTemplate(c); service != nil {
		templates["serviceTemplates"], defaults["templates"].(kube.Tree)["serviceTemplate"] = kube.List{service}, serviceTemplateName
	}
	return altinity.Override(altinity.Installation(&c.Installation, altinity.ServerAPIVersion, altinity.ServerKind, c.Paused, kube.Tree{
		"taskID":        kube.TaskID,
		"troubleshoot":  "no",
		"reconcile":     reconcile(c, history),
		"defaults":      defaults,
		"configuration": configuration,
		"templates":     templates,
	}, InstallationInputs(c)), c.Overrides.Installation, "overrides.installation", spec.ServerTemplate)
}

// InstallationInputs lists the inputs that the installation's spec is made from.
func InstallationInputs(c *spec.Cluster) []rule.Path {
	return slices.Concat(ConfigInputs(c), MountedInputs(c), spec.StoreAuthInputs, spec.KeeperInputs, []rule.Path{
		"namespace", "clusterName", "zones", "image", "storage", "podResources", "probes", "allowChanges", "replicateTables",
		"keeper.replicas", "keeper.clusterName", "pod", "service", "labels", "clusterDomain", "openShift", "deletionPolicy", "paused", "overrides.installation.spec",
	})
}

func reconcile(c *spec.Cluster, history guard.History) kube.Tree {
	section := kube.Tree{"configMapPropagationTimeout": propagationSeconds(c, history)}
	if !c.HasKeeper() {
		return section
	}
	// The operator must not drop replicas from Keeper. The plugin does that, after it has checked for parts
	// that only the departing host had.
	host := kube.Tree{"drop": kube.Tree{"replicas": kube.Tree{"onDelete": "no", "onLostVolume": "no"}}}
	if history.StartsAll && c.Hosts() > 1 {
		// If the first host has lost its volume, it gets ready only once a peer runs. So the operator must not wait for it before it starts that peer.
		host["wait"] = kube.Tree{"probes": kube.Tree{"readiness": "no"}}
	}
	section["host"] = host
	return section
}

// propagationSeconds is how long the operator pauses between writing a ConfigMap and its next step on a host.
//
// A new pod gets the current files at once, and the verify Step waits for the rest, so the files need no pause. But between taking a
// replica out of the Service and stopping it, the pause is what lets clients' DNS caches forget it. A lone replica is never taken out,
// and neither is a host of a cluster that starts as a whole.
func propagationSeconds(c *spec.Cluster, history guard.History) int {
	if c.Replicas > 1 && !history.StartsAll {
		return 10
	}
	return 1
}

// zookeeper lists Keeper's members by address. Given a reference to a Keeper instead, the operator would go on without one if it found none.
func zookeeper(c *spec.Cluster) kube.Tree {
	if managed := c.ManagedKeeper(); managed != nil {
		return keeper.Connection(managed).Value
	}
	external := c.ExternalKeeper()
	if external == nil {
		return nil
	}
	section := kube.Tree{"nodes": keeper.NodeList(external.Nodes)}
	if *external.Root != "" {
		section["root"] = *external.Root
	}
	return section
}

// addFirstKeeper gives a running single host its first Keeper through a file that it reloads. A restart would come too late: the
// operator restarts the host only once another replica is ready, and that replica is filled from this host's converted tables.
// follow.sh knows this file's name.
func addFirstKeeper(config Config, c *spec.Cluster) {
	section := spec.As[struct {
		Nodes []spec.KeeperNode
		Root  string
	}](zookeeper(c))
	if !c.ReplicateTables || len(section.Nodes) == 0 {
		return
	}
	config.Files[spec.ConfigFolder+"pulumi-keeper"+noRestartSuffix] = XMLFile(func(root *etree.Element) {
		element := root.CreateElement("zookeeper")
		for _, node := range section.Nodes {
			addSettings(element.CreateElement("node"), map[string]string{"host": node.Host, "port": strconv.Itoa(node.Port)})
		}
		if section.Root != "" {
			element.CreateElement("root").SetText(section.Root)
		}
	})
}
