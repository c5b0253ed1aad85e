package server

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/beevik/etree"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/altinity"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// ConfigRoot holds config.d and users.d.
const ConfigRoot = spec.ConfigRoot

// LoggerFileName is the name of LoggerFile in config.d.
const LoggerFileName = "02-pulumi-logger.xml"

// UserDirectoriesFile is the file that makes the servers store the users made by SQL in Keeper.
const UserDirectoriesFile = spec.ConfigFolder + "02-pulumi-user-directories.xml"

const (
	interserverVariable = "PULUMI_INTERSERVER_PASSWORD"
	// The start script sets this variable.
	hostVariable = "PULUMI_HOST"
	// The operator sets this variable.
	clusterSecretVariable = "CLICKHOUSE_INTERNODE_CLUSTER_SECRET"
)

// Config is the server's configuration, as the installation holds it.
// ClickHouse merges files in the order of their names: the operator's 01-*, our 02-*, the settings as chop-*, then the rest.
type Config struct {
	Settings, Files map[string]string
}

// Elements returns what the settings and the XML files of config.d have at their top level.
func (c Config) Elements() []*etree.Element {
	elements := topElements(SettingsFile(c.Settings))
	for _, name := range slices.Sorted(maps.Keys(c.Files)) {
		if isServerXML(name) {
			elements = append(elements, topElements(c.Files[name])...)
		}
	}
	return elements
}

// Collections lists the named collections.
func (c Config) Collections() (names []string) {
	for _, element := range c.Elements() {
		if element.Tag == "named_collections" {
			for _, collection := range element.ChildElements() {
				names = append(names, collection.Tag)
			}
		}
	}
	return names
}

func isServerXML(name string) bool {
	return strings.HasPrefix(name, spec.ConfigFolder) && strings.HasSuffix(name, ".xml")
}

const overriddenConfig = rule.Path("overrides.installation.spec.configuration")

// ConfigInputs lists the inputs that ConfigOf and the declared users are made from.
func ConfigInputs(c *spec.Cluster) []rule.Path {
	return slices.Concat(c.StoreInputs(), accessInputs(c), spec.MonitoringInputs, spec.KeeperInputs,
		[]rule.Path{"name", "clusterName", "tls", "serverSettings", "files", "namedCollections", "systemLogs", "replicateSqlUsers", overriddenConfig})
}

// ConfigOf is all that the inputs put in config.d, and their files for users.d.
func ConfigOf(c *spec.Cluster) Config {
	result := Config{
		Settings: map[string]string{},
		Files: map[string]string{
			spec.ConfigFolder + LoggerFileName:           LoggerFile(),
			spec.ConfigFolder + "pulumi-interserver.xml": interserverFile(),
		},
	}
	addDefaults(result, c)
	addEngines(result, c)
	addSystemLogs(result, c)
	addStorage(result, c)
	addSharedAccess(result, c)
	addDDLHosts(result, c)
	addFirstUsersFile(result, c)
	addRolesAndFilters(result, c)
	addCollections(result, c)
	addTLS(result, c)
	if c.Monitoring.Enabled {
		maps.Copy(result.Settings, altinity.MetricsSettings())
	}
	maps.Copy(result.Settings, c.ServerSettings.Texts())
	maps.Copy(result.Files, c.Files)
	// Overridden settings and files are merged here, so that they get a preflight and a restart like any others.
	overridden := spec.As[struct {
		Spec struct {
			Configuration struct{ Settings, Files map[string]string }
		}
	}](c.Overrides.Installation).Spec.Configuration
	maps.Copy(result.Settings, overridden.Settings)
	maps.Copy(result.Files, overridden.Files)
	return result
}

// ConfigDigest is a digest of the settings and config.d. It leaves out users.d, which reaches a server by another ConfigMap.
func ConfigDigest(c *spec.Cluster) string {
	config := ConfigOf(c)
	maps.DeleteFunc(config.Files, func(name, _ string) bool { return strings.HasPrefix(name, spec.UsersFolder) })
	return kube.Sum(config.Settings, config.Files)
}

// LoggerFile replaces the operator's logger, which logs at debug, and also to ten files of a gigabyte each on the node's disk.
func LoggerFile() string {
	return XMLFile(func(root *etree.Element) {
		logger := root.CreateElement("logger")
		logger.CreateAttr("replace", "1")
		addSettings(logger, map[string]string{"level": "information", "console": "1"})
	})
}

// interserverFile holds the credentials that the servers use with each other. As an operator setting from a Secret, the password would look
// changed at every reconcile, and restart the servers.
func interserverFile() string {
	return XMLFile(func(root *etree.Element) {
		credentials := root.CreateElement("interserver_http_credentials")
		credentials.CreateElement("user").SetText("interserver")
		password := credentials.CreateElement("password")
		password.CreateAttr("from_env", interserverVariable)
		password.CreateAttr("hide_in_preprocessed", "true")
	})
}

// addSharedAccess configures what hosts share through Keeper.
func addSharedAccess(config Config, c *spec.Cluster) {
	// Every cluster has this file, so that adding the first Replicated database restarts nothing.
	config.Files[spec.ConfigFolder+"pulumi-cluster.xml"] = XMLFile(func(root *etree.Element) {
		secret := ElementAt(root, "named_collections/"+spec.ClusterCollection+"/cluster_secret")
		secret.CreateAttr("from_env", clusterSecretVariable)
		// local is another spelling of local_directory. This file is merged late, so the directory comes last, and holds only what a
		// statement stores there by name.
		AddPaths(root, "user_directories/local/", map[string]string{"name": OwnDirectory, "path": spec.DataFolder + "/pulumi-access/", "allow_backup": "false"})
	})
	if !c.ReplicateSQLUsers {
		return
	}
	// A server searches its user directories in order, and an unreachable LDAP server should not delay other logins. So this file
	// sorts before the user's own files.
	config.Files[UserDirectoriesFile] = XMLFile(func(root *etree.Element) {
		directories := root.CreateElement("user_directories")
		// Remove the stock local_directory, and add it again below, after Keeper. Replacing the whole section would drop the
		// directories of a file that sorts earlier.
		directories.CreateElement("local_directory").CreateAttr("remove", "1")
		// A user made by SQL goes to the first writable directory, which is Keeper. local_directory keeps the users that each host had before.
		ElementAt(directories, "users_xml/path").SetText("users.xml")
		ElementAt(directories, "replicated/zookeeper_path").SetText(names.Of(c).AccessPath())
		directories.CreateElement("local_directory").CreateElement("path").SetText(spec.DataFolder + "/access/")
	})
}

// addDDLHosts keeps ON CLUSTER statements from waiting 90 seconds on all hosts but one.
//
// The stock configuration has a cluster named default, whose one host is localhost. A server registers in Keeper under each name
// that means itself, and from 25.8.1 to 25.8.3 all servers contend for the name localhost (ClickHouse#86434).
// Older servers get the file too, so that it is in place before their upgrade begins.
func addDDLHosts(config Config, c *spec.Cluster) {
	if !c.HasKeeper() || c.Version.AtLeast(25, 8, 4) {
		return
	}
	// This name sorts before the operator's list of clusters, which may have a default of its own.
	config.Files[spec.ConfigFolder+"02-pulumi-ddl-hosts.xml"] = XMLFile(func(root *etree.Element) {
		stock := ElementAt(root, "remote_servers/default")
		if c.ClusterName == "default" {
			stock.CreateAttr("remove", "1")
		} else {
			// The cluster default still means this host alone, but under a host name that no other server has.
			stock.CreateAttr("replace", "1")
			ElementAt(stock, "shard/replica/host").CreateAttr("from_env", "HOSTNAME")
			ElementAt(stock, "shard/replica/port").SetText(strconv.Itoa(names.NativePort))
		}
		// If localhost is already registered in Keeper, SQL cannot delete that node. So register the hosts under another path.
		if c.Version.Series() == (spec.Series{Major: 25, Minor: 8}) {
			ElementAt(root, "distributed_ddl/replicas_path").SetText(names.Of(c).DDLHostsPath())
		}
	})
}

// fileInputs names the input behind each file of ours that can grow large.
var fileInputs = map[string]rule.Path{collectionsFile: "namedCollections", rightsFile: "users"}

// CheckSize refuses configuration that Kubernetes could not hold.
func CheckSize(check *rule.Check, c *spec.Cluster) {
	if check.Err() != nil {
		return
	}
	config := ConfigOf(c)
	sizes := map[rule.Path]int{"serverSettings": len(SettingsFile(config.Settings)), "users": len(declaredAccess(c, locked).file())}
	total := sizes["serverSettings"] + sizes["users"]
	for name, text := range config.Files {
		sizes[cmp.Or(fileInputs[name], "files")] += len(name) + len(text)
		total += len(name) + len(text)
	}
	if total > spec.MaxRenderedBytes {
		largest := slices.MaxFunc(slices.Sorted(maps.Keys(sizes)), func(a, b rule.Path) int { return sizes[a] - sizes[b] })
		check.OnKey(largest).Refuse("brings the rendered configuration to %d KiB, and the limit is 900 KiB. "+
			"Keep bulk data in a table or a bucket.", (total+1023)>>10)
	}
}

// SecretVariables are the environment variables that a server gets from Secrets and from its start script. A scratch server needs them set, but not to the real values.
var SecretVariables = []string{hostVariable, interserverVariable, clusterSecretVariable, keyIDVariable, secretKeyVariable}
