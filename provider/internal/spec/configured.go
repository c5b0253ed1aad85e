package spec

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

const (
	overriddenSettings = rule.Path("overrides.installation.spec.configuration.settings")
	overriddenFiles    = rule.Path("overrides.installation.spec.configuration.files")
)

// ConfiguredInputs are those that Configured reads.
var ConfiguredInputs = []rule.Path{"serverSettings", "files", overriddenSettings, overriddenFiles}

// Configured is what users have written into a folder of the configuration: each element that holds no others, by its path.
type Configured map[string]*etree.Element

func (c *Cluster) overriddenConfiguration() (settings Settings, files map[string]string) {
	overridden := As[struct {
		Spec struct {
			Configuration struct {
				Settings Settings
				Files    map[string]string
			}
		}
	}](c.Overrides.Installation).Spec.Configuration
	return overridden.Settings, overridden.Files
}

func (c *Cluster) givenFiles() map[string]string {
	_, overridden := c.overriddenConfiguration()
	files := map[string]string{}
	maps.Copy(files, c.Files)
	maps.Copy(files, overridden)
	return files
}

// Configured merges the settings and the files of a folder in ClickHouse's order, which is that of the files' names.
func (c *Cluster) Configured(folder string) Configured {
	// The operator writes the settings to this file.
	const generated = ConfigFolder + "chop-generated-settings.xml"
	found, files := Configured{}, c.givenFiles()
	files[generated] = ""
	for _, name := range slices.Sorted(maps.Keys(files)) {
		switch document := etree.NewDocument(); {
		case !strings.HasPrefix(name, folder) || path.Ext(name) != ".xml":
		case name == generated:
			overridden, _ := c.overriddenConfiguration()
			found.addSettings(c.ServerSettings)
			found.addSettings(overridden)
		case document.ReadFromString(files[name]) == nil && document.Root() != nil:
			found.add("", document.Root())
		}
	}
	return found
}

// Sections returns a copy of a top-level section from each place in which the user has written one.
func (c *Cluster) Sections(name string) (sections []*etree.Element) {
	overridden, _ := c.overriddenConfiguration()
	texts, files := c.ServerSettings.Texts(), c.givenFiles()
	maps.Copy(texts, overridden.Texts())
	root := etree.NewElement("clickhouse")
	for _, setting := range slices.Sorted(maps.Keys(texts)) {
		element := root
		for tag := range strings.SplitSeq(setting, "/") {
			if element.SelectElement(tag) == nil {
				element.CreateElement(tag)
			}
			element = element.SelectElement(tag)
		}
		element.SetText(texts[setting])
	}
	sections = root.SelectElements(name)
	for _, file := range slices.Sorted(maps.Keys(files)) {
		if document := etree.NewDocument(); strings.HasPrefix(file, ConfigFolder) && document.ReadFromString(files[file]) == nil && document.Root() != nil {
			sections = append(sections, document.Root().SelectElements(name)...)
		}
	}
	return sections
}

func (found Configured) addSettings(settings Settings) {
	for name, text := range settings.Texts() {
		found[name] = etree.NewElement(path.Base(name))
		found[name].SetText(text)
	}
}

func (found Configured) add(prefix string, parent *etree.Element) {
	for _, element := range parent.ChildElements() {
		name, isRemoved := prefix+element.Tag, element.SelectAttr("remove") != nil
		if isRemoved || element.SelectAttr("replace") != nil {
			maps.DeleteFunc(found, func(earlier string, _ *etree.Element) bool { return strings.HasPrefix(earlier+"/", name+"/") })
		}
		switch {
		case isRemoved:
		case len(element.ChildElements()) == 0:
			found[name] = element
		case len(name) <= maxSettingPath:
			found.add(name+"/", element)
		}
	}
}

// Names lists what a section holds, in order.
func (found Configured) Names(section string) (names []string) {
	for name := range found {
		if rest, ok := strings.CutPrefix(name, section+"/"); ok {
			names = append(names, strings.Split(rest, "/")[0])
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Text is the value at a path, or where a server takes it from.
func (found Configured) Text(name string) string {
	element := found[name]
	if element == nil {
		return ""
	}
	for _, source := range []string{"from_env", "from_zk", "incl"} {
		if attribute := element.SelectAttr(source); attribute != nil {
			return source + ":" + attribute.Value
		}
	}
	return strings.TrimSpace(element.Text())
}
