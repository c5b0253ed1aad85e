package server

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// noRestartSuffix ends the name of a file of ours that restarts no server: neither the operator nor startupDigest looks inside it.
const noRestartSuffix = "_no_restart.xml"

// These match the settings and files that the operator's configurationRestartPolicy restarts no server for.
// The operator goes by names alone, so some matches still need a restart to take effect, such as most of a file named
// predictions.xml (which contains "dict").
var (
	settingWithoutRestart = regexp.MustCompile(`^(logger/.*|macros/.*|max_server_memory_.*|max_.*_to_drop|max_concurrent_queries|dictionaries_config|` +
		`models_config|user_defined_executable_functions_config|display_secrets_in_show_and_select)$`)
	fileWithoutRestart = regexp.MustCompile(`dict|no_restart`)
	ownFile            = regexp.MustCompile(`/(02-)?pulumi-`)
)

// reloaded matches the top-level elements, and the logger's settings, that every supported version reloads without a restart.
var reloaded = regexp.MustCompile(`^(` + strings.Join(strings.Fields(`
	dictionary dictionaries comment function functions named_collections s3 query_masking_rules http_handlers ldap_servers kerberos
	encryption_codecs query_cache auxiliary_zookeepers remote_url_allow_hosts http_forbid_headers resources workload_classifiers
	max_concurrent_(insert|select)_queries max_waiting_queries (index_)?(mark|uncompressed)_cache_size mmap_cache_size
	(merge|mutation)_workload config_reload_interval_ms concurrent_threads_soft_limit_\w+
	logger/(level|levels|console_log_level|errorlog_level|syslog_level)(/.*)?`), "|") + `)$`)

// IsReloaded says whether a running server takes up a new value of that setting or element.
func IsReloaded(path string) bool {
	return reloaded.MatchString(path) || settingWithoutRestart.MatchString(path) && !strings.HasPrefix(path, "logger/")
}

// startupDigest sums up the configuration that needs a restart.
func startupDigest(c *spec.Cluster) string {
	config := ConfigOf(c).AtStartup()
	if c.HoldsFormatsBack() {
		// A server works out the defaults of its tables from the setting compatibility only once.
		return kube.Sum(config.Settings, config.Files, c.RollbackTo)
	}
	return kube.Sum(config.Settings, config.Files)
}

// AtStartup returns the part of the configuration whose change needs a restart. It also includes each whole setting or file that the
// operator would restart a server for, so that the pod is replaced and not restarted in place.
func (c Config) AtStartup() Config {
	config := Config{Settings: maps.Clone(c.Settings), Files: maps.Clone(c.Files)}
	maps.DeleteFunc(config.Settings, func(name, value string) bool {
		isOurDefault := name == "logger/console" && (value == "1" || value == "true")
		return isOurDefault || settingWithoutRestart.MatchString(name) && IsReloaded(name)
	})
	maps.DeleteFunc(config.Files, func(name, _ string) bool { return !isServerXML(name) })
	for name, text := range config.Files {
		if !fileWithoutRestart.MatchString(name) {
			continue
		}
		if config.Files[name] = startupPart(text); config.Files[name] == "" || ownFile.MatchString(name) {
			delete(config.Files, name)
		}
	}
	return config
}

// startupPart returns the elements of a file that a server reads only when it starts.
func startupPart(text string) string {
	document := etree.NewDocument()
	for _, element := range topElements(text) {
		isLive := IsReloaded(element.Tag)
		if element.Tag == "logger" {
			element.Child = slices.DeleteFunc(element.Child, func(token etree.Token) bool {
				setting, ok := token.(*etree.Element)
				return !ok || IsReloaded("logger/"+setting.Tag)
			})
			isLive = len(element.Child) == 0
		}
		if !isLive {
			document.AddChild(element.Copy())
		}
	}
	part, _ := document.WriteToString() // memory takes every write
	return part
}
