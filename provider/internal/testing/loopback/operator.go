package loopback

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beevik/etree"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// installation is what these tests need of the ClickHouseInstallation. This file makes a server's files of it, as the operator does.
// It shares no code with the preflight's own idea of those files, so that the two can be compared.
type installation struct {
	TaskID        string
	Configuration struct {
		Clusters []struct {
			Name, Secure string
			Layout       struct{ ShardsCount, ReplicasCount int }
		}
		Users, Profiles, Quotas, Settings tree
		Files                             map[string]string
		Zookeeper                         *struct {
			Nodes []spec.KeeperNode
			Root  string
		}
	}
	Templates struct{ PodTemplates []corev1.PodTemplateSpec }
}

func (n *Network) installation() installation {
	return spec.As[installation](n.objects["ClickHouseInstallation analytics-installation"]["spec"])
}

type host struct {
	name, address string
	shard         int
}

func (i installation) hosts() []host { return i.hostsWith(0, 0) }

// hostsWith lists the hosts as if there were at least that many shards and replicas.
func (i installation) hostsWith(shards, replicas int) (hosts []host) {
	for _, c := range i.Configuration.Clusters {
		for shard := range max(shards, c.Layout.ShardsCount) {
			for replica := range max(replicas, c.Layout.ReplicasCount) {
				hosts = append(hosts, host{fmt.Sprintf("chi-analytics-%s-%d-%d", c.Name, shard, replica), fmt.Sprint("10.0.0.", 10+10*shard+replica), shard})
			}
		}
	}
	return hosts
}

// hostsFile stands in for the cluster's DNS. In its own pod, a host's name is 127.0.0.1.
func (n *Network) hostsFile(hostname, address string) string {
	text := fmt.Sprintf("127.0.0.1 localhost\n%s %s\n%s store.test bucket.s3.test\n", address, hostname, gateway)
	text += keeperAddress + " keeper chk-analytics-keeper-0-0-client.obs.svc.cluster.local\n10.0.0.10 clickhouse-analytics.obs.svc.cluster.local\n"
	// A host that is added later has its name already.
	for _, h := range n.installation().hostsWith(3, 3) {
		if h.name+"-0" == hostname {
			text += "127.0.0.1 " + h.name + "\n"
		} else {
			text += h.address + " " + h.name + " " + h.name + "-0\n"
		}
	}
	return text
}

// sharedFiles returns config.d and users.d.
func (n *Network) sharedFiles() (config, users map[string]string) {
	var chart struct {
		Configs struct {
			Config map[string]string `yaml:"configdFiles"`
			Users  map[string]string `yaml:"usersdFiles"`
		}
	}
	values, err := os.ReadFile(filepath.Join(os.Getenv("LAB_CHART"), "values.yaml"))
	require.NoError(n.t, err)
	require.NoError(n.t, yaml.Unmarshal(values, &chart))
	config, users = chart.Configs.Config, chart.Configs.Users

	i := n.installation()
	files := i.Configuration.Files
	for key, patch := range n.objects {
		if strings.HasPrefix(key, "ClickHouseInstallationPatch ") {
			maps.Copy(files, spec.As[installation](patch["spec"]).Configuration.Files)
		}
	}
	for path, text := range files {
		if folder, name := filepath.Split(path); folder == spec.UsersFolder {
			users[name] = text
		} else {
			config[name] = text
		}
	}
	for path := range maps.Clone(i.Configuration.Users) {
		user, _, _ := strings.Cut(path, "/")
		i.Configuration.Users[user+"/password"] = "_removed_"
	}
	users["chop-generated-users.xml"] = section("users/", i.Configuration.Users)
	users["chop-generated-profiles.xml"] = section("profiles/", i.Configuration.Profiles)
	users["chop-generated-quotas.xml"] = section("quotas/", i.Configuration.Quotas)
	i.Configuration.Settings["display_secrets_in_show_and_select"] = "1"
	config["chop-generated-settings.xml"] = section("", i.Configuration.Settings)
	config["chop-generated-remote_servers.xml"] = i.remoteServers()
	return config, users
}

func section(prefix string, values tree) string {
	document := etree.NewDocument()
	root := document.CreateElement("yandex")
	for _, path := range slices.Sorted(maps.Keys(values)) {
		parent, tags := root, strings.Split(prefix+path, "/")
		for _, tag := range tags[:len(tags)-1] {
			if parent.SelectElement(tag) == nil {
				parent.CreateElement(tag)
			}
			parent = parent.SelectElement(tag)
		}
		texts, isList := values[path].([]any)
		if !isList {
			texts = []any{values[path]}
		}
		for _, text := range texts {
			if element := parent.CreateElement(tags[len(tags)-1]); text == "_removed_" {
				element.CreateAttr("remove", "1")
			} else {
				element.SetText(text.(string))
			}
		}
	}
	text, _ := document.WriteToString() // memory takes every write
	return text
}

func (i installation) remoteServers() string {
	c, port := i.Configuration.Clusters[0], "<port>9000</port>"
	if c.Secure == "yes" {
		port = "<port>9440</port><secure>1</secure>"
	}
	shards := make([]string, c.Layout.ShardsCount)
	for _, h := range i.hosts() {
		shards[h.shard] += "<replica><host>" + h.name + "</host>" + port + "</replica>"
	}
	const shard = "<shard><internal_replication>true</internal_replication>"
	return fmt.Sprintf(`<yandex><remote_servers><%[1]s><secret from_env="CLICKHOUSE_INTERNODE_CLUSTER_SECRET"/>%s</shard></%[1]s></remote_servers></yandex>`,
		c.Name, shard+strings.Join(shards, "</shard>"+shard))
}

// ownFile is a host's conf.d.
func (i installation) ownFile(h host) string {
	text := fmt.Sprintf(`<interserver_http_host>%[1]s</interserver_http_host>
		<macros><installation>analytics</installation><cluster>%s</cluster><shard>%d</shard><replica>%[1]s</replica></macros>`,
		h.name, i.Configuration.Clusters[0].Name, h.shard)
	if keeper := i.Configuration.Zookeeper; keeper != nil {
		root := ""
		if keeper.Root != "" {
			root = "<root>" + keeper.Root + "</root>"
		}
		// Every name leads to the one Keeper here, except a name under .invalid, which does not resolve.
		member := "keeper"
		if strings.HasSuffix(keeper.Nodes[0].Host, ".invalid") {
			member = keeper.Nodes[0].Host
		}
		text += `<zookeeper><node><host>` + member + `</host><port>2181</port></node>` + root + `</zookeeper>
			<distributed_ddl><path>/clickhouse/analytics/task_queue/ddl</path><replicas_path>/clickhouse/analytics/task_queue/replicas</replicas_path></distributed_ddl>`
	}
	return "<yandex>" + text + "</yandex>"
}

func (i installation) portsFile() string {
	if i.Configuration.Clusters[0].Secure == "yes" {
		return "<yandex><tcp_port>0</tcp_port><http_port>0</http_port></yandex>"
	}
	return "<yandex/>"
}

// ServerPod is the pod that a server would get now.
func (n *Network) ServerPod() corev1.PodSpec { return n.installation().Templates.PodTemplates[0].Spec }
