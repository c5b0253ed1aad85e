package spec

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// usersSections are all that a server reads from users.d. Each has an input of the same name.
var usersSections = []string{"users", "roles", "profiles", "quotas"}

// definitions are the elements that a server reads only from the files that a setting names.
var definitions = map[string]string{
	"dictionary": "dictionaries_config", "dictionaries": "dictionaries_config",
	"function": "user_defined_executable_functions_config", "functions": "user_defined_executable_functions_config",
}

// checkMisplaced names the right place for each setting and section that a server would pass over.
func (c *Cluster) checkMisplaced(check *rule.Check) {
	settings, files := c.overriddenConfiguration()
	for _, input := range []struct {
		settingsAt, filesAt rule.Path
		settings            Settings
		files               map[string]string
	}{{"serverSettings", "files", c.ServerSettings, c.Files}, {overriddenSettings, overriddenFiles, settings, files}} {
		for _, name := range input.settings.Names() {
			switch section, _, _ := strings.Cut(name, "/"); {
			case slices.Contains(usersSections, section):
				check.OnKey(input.settingsAt.Key(name)).Refuse("has no effect among the server's settings. Use the input %s.", rule.Public(section))
			case strings.Contains(name, "/valueFrom/"):
				check.OnKey(input.settingsAt.Key(name)).Refuse("reads no Secret. %s", valueFromRemedy)
			}
		}
		c.checkMisplacedFiles(check, input.filesAt, input.files)
	}
}

func (c *Cluster) checkMisplacedFiles(check *rule.Check, input rule.Path, files map[string]string) {
	configured := c.Configured(ConfigFolder)
	// With include_from, any element may be there to be included elsewhere.
	if configured["include_from"] != nil || c.Configured(UsersFolder)["include_from"] != nil {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		document := etree.NewDocument()
		if path.Ext(name) != ".xml" || document.ReadFromString(files[name]) != nil || document.Root() == nil {
			continue
		}
		var sections []string
		for _, element := range document.Root().ChildElements() {
			sections = append(sections, element.Tag)
		}
		slices.Sort(sections)
		for _, section := range slices.Compact(sections) {
			isForUsers, inUsersFolder := slices.Contains(usersSections, section), strings.HasPrefix(name, UsersFolder)
			switch on, setting := check.On(input.Key(name), ConfiguredInputs...), definitions[section]; {
			case isForUsers && !inUsersFolder:
				on.Refuse("<%s> has no effect in config.d. Use the input %[1]s, or move it to a file in users.d.", rule.Public(section))
			case setting != "":
				if configured[setting] == nil {
					on.Refuse("<%s> has no effect until a setting names this file. Add %s: %s to serverSettings.", rule.Public(section), rule.Public(setting), ConfigRoot+name)
				}
			case !isForUsers && inUsersFolder && section != "comment":
				on.Refuse("<%s> has no effect in users.d. Move a setting of the server to serverSettings or config.d, and one of queries to profiles.", section)
			}
		}
	}
}
