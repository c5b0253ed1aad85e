package render

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

const (
	configRoot          = "/etc/clickhouse-server/"
	interserverVariable = "PULUMI_INTERSERVER_PASSWORD"
)

// config is the server's configuration, as the installation holds it.
// ClickHouse merges files in the order of their names: the operator's 01-*, our 02-*, the settings as chop-*, then the rest.
type config struct {
	settings, files map[string]string
}

const overriddenConfig = rule.Path("overrides.installation.spec.configuration")

func configInputs(c *spec.Cluster) []rule.Path {
	return slices.Concat(storeInputs(c), accessInputs(c), MonitoringChoice, []rule.Path{"name", "tls", "serverSettings", "files", "systemLogs", "replicateSqlUsers", overriddenConfig})
}

func serverConfig(c *spec.Cluster) config {
	result := config{
		settings: map[string]string{},
		files: map[string]string{
			spec.ConfigFolder + "02-pulumi-logger.xml":   loggerFile(),
			spec.ConfigFolder + "pulumi-interserver.xml": interserverFile(),
		},
	}
	addSystemLogs(result, c)
	addStorage(result, c)
	addSharedAccess(result, c)
	addFirstUsersFile(result, c)
	addTLS(result, c)
	if c.Monitoring.Enabled {
		maps.Copy(result.settings, metricsSettings())
	}
	maps.Copy(result.settings, settingTexts(c.ServerSettings))
	maps.Copy(result.files, c.Files)
	// Taken in here, they get a preflight and a restart like any other.
	overridden := spec.As[struct {
		Spec struct {
			Configuration struct{ Settings, Files map[string]string }
		}
	}](c.Overrides.Installation).Spec.Configuration
	maps.Copy(result.settings, overridden.Settings)
	maps.Copy(result.files, overridden.Files)
	return result
}

func settingTexts(settings spec.Settings) map[string]string {
	texts := map[string]string{}
	for _, name := range settings.Names() {
		texts[name] = settings.Text(name)
	}
	return texts
}

// configDigest leaves out users.d, which reaches a server by another ConfigMap.
func configDigest(c *spec.Cluster) string {
	config := serverConfig(c)
	maps.DeleteFunc(config.files, func(name, _ string) bool { return strings.HasPrefix(name, spec.UsersFolder) })
	return Sum(config.settings, config.files)
}

// What a server takes up as it runs, by the rules in the operator's configurationRestartPolicy.
var (
	reloadedSetting = regexp.MustCompile(`^(logger/.*|max_server_memory_.*|max_.*_to_drop|max_concurrent_queries|dictionaries_config|` +
		`models_config|user_defined_executable_functions_config|display_secrets_in_show_and_select)$`)
	reloadedFile = regexp.MustCompile(`^users\.d/|dict|no_restart`)
)

// startupDigest sums up the configuration that needs a restart.
func startupDigest(c *spec.Cluster) string {
	config := serverConfig(c)
	maps.DeleteFunc(config.settings, func(name, _ string) bool { return reloadedSetting.MatchString(name) })
	maps.DeleteFunc(config.files, func(name, _ string) bool { return reloadedFile.MatchString(name) || !strings.HasSuffix(name, ".xml") })
	return Sum(config.settings, config.files)
}

// The operator logs at debug, and also to ten files of a gigabyte each on the node's disk.
func loggerFile() string {
	return xmlFile(func(root *etree.Element) {
		logger := root.CreateElement("logger")
		logger.CreateAttr("replace", "1")
		addSettings(logger, map[string]string{"level": "information", "console": "1"})
	})
}

// As a setting taken from a Secret, this would look changed at every reconcile and restart the servers.
func interserverFile() string {
	return xmlFile(func(root *etree.Element) {
		credentials := root.CreateElement("interserver_http_credentials")
		credentials.CreateElement("user").SetText("interserver")
		password := credentials.CreateElement("password")
		password.CreateAttr("from_env", interserverVariable)
		password.CreateAttr("hide_in_preprocessed", "true")
	})
}

// addSharedAccess configures what hosts share through Keeper.
func addSharedAccess(config config, c *spec.Cluster) {
	// Every cluster has it, so that a first Replicated database restarts nothing.
	config.files[spec.ConfigFolder+"pulumi-cluster.xml"] = xmlFile(func(root *etree.Element) {
		secret := elementAt(root, "named_collections/"+spec.ClusterCollection+"/cluster_secret")
		secret.CreateAttr("from_env", "CLICKHOUSE_INTERNODE_CLUSTER_SECRET") // the operator's variable
	})
	if !c.ReplicateSQLUsers {
		return
	}
	config.files[directoriesFile] = xmlFile(func(root *etree.Element) {
		directories := root.CreateElement("user_directories")
		directories.CreateAttr("replace", "1")
		// A new user goes to the first that can be written. The last keeps those that each host had before.
		elementAt(directories, "users_xml/path").SetText("users.xml")
		elementAt(directories, "replicated/zookeeper_path").SetText(names.AccessPath(c))
		elementAt(directories, "local_directory/path").SetText(spec.DataFolder + "/access/")
	})
}

const directoriesFile = spec.ConfigFolder + "pulumi-user-directories.xml"

// CheckSize refuses configuration that Kubernetes could not hold.
func CheckSize(c *spec.Cluster, check *rule.Check) {
	if check.Err() != nil {
		return
	}
	config := serverConfig(c)
	sizes := map[rule.Path]int{"serverSettings": len(settingsFile(config.settings)), "users": len(declaredAccess(c, locked).file())}
	for name, text := range config.files {
		sizes["files"] += len(name) + len(text)
	}
	if total := sizes["serverSettings"] + sizes["users"] + sizes["files"]; total > spec.MaxRenderedBytes {
		largest := slices.MaxFunc(slices.Sorted(maps.Keys(sizes)), func(a, b rule.Path) int { return sizes[a] - sizes[b] })
		check.OnKey(largest).Refuse("brings the rendered configuration to %d KiB, and the limit is 900 KiB. "+
			"Keep bulk data in a table or a bucket.", (total+1023)>>10)
	}
}
