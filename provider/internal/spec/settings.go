package spec

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// MaxExactInteger is the largest whole number that reaches a provider with all its digits.
const MaxExactInteger = 1<<53 - 1

// Settings maps a setting's name to text, a number or a boolean.
type Settings map[string]any

// Names returns the names in order. A null is no setting.
func (s Settings) Names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(name string) bool { return s[name] == nil })
}

// Text returns a value as ClickHouse reads it. The operator would round a number.
func (s Settings) Text(name string) string {
	switch value := s[name].(type) {
	case string:
		return value
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case bool:
		if value {
			return "1"
		}
		return "0"
	}
	return ""
}

// Texts returns every value as ClickHouse reads it.
func (s Settings) Texts() map[string]string {
	texts := map[string]string{}
	for _, name := range s.Names() {
		texts[name] = s.Text(name)
	}
	return texts
}

// given returns the names that have a value, or will have one.
func (s Settings) given(check *rule.Check, path rule.Path) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(name string) bool { return !check.Given.Has(path.Key(name)) })
}

// Names become XML elements, which have no escaped form.
var (
	settingName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	// Below the top, a name may be one that users choose, such as that of a cluster.
	settingPath = regexp.MustCompile(`^[A-Za-z_]\w*(/[A-Za-z_][\w-]*)*$`)
)

// Each level of a path is indented further in XML, so the size of a file grows with the square of a path's length.
const maxSettingPath = 1000

func isSettingPath(name string) bool {
	return len(name) <= maxSettingPath && settingPath.MatchString(name)
}

const valueFromRemedy rule.Public = "For a login to Kafka, a database or a bucket, use secretRefs in namedCollections. " +
	"For any other setting, put the Secret in pod.env, and read that with from_env in files."

// checkSettingsTree checks settings whose names are paths into an XML document.
func checkSettingsTree(check *rule.Check, path rule.Path, settings Settings, reserved reservations) {
	for _, name := range settings.given(check, path) {
		at := path.Key(name)
		checkSettingValue(check, at, settings[name])
		if len(name) > maxSettingPath {
			check.OnKey(path).Refuse("has a name of %d characters, and the limit is 1,000. A value goes after the colon.", len(name))
			return
		}
		if !settingPath.MatchString(name) {
			check.OnKey(at).Refuse("is not a setting's name. Use letters, digits and underscores, with no digit first, " +
				"and one / between levels, as in merge_tree/max_suspicious_broken_parts.")
			continue
		}
		if why, ok := reserved.covering(name); ok && strings.HasSuffix(name, zeroCopy) {
			if !isHarmless(name, settings.Text(name)) {
				check.On(at).Refuse("%s", why)
			}
		} else if ok {
			check.OnKey(at).Refuse("%s", why)
		} else if why, ok := reserved.inside(name); ok {
			check.On(at).Refuse("is a section, and takes no value. Part of it %s", why)
		}
		for i, r := range name {
			if r == '/' && check.Given.Has(path.Key(name[:i])) {
				check.OnKey(at).Refuse("lies inside %s, which is given a value of its own. Remove one of them.", name[:i])
			}
		}
	}
}

func checkSettingValue(check *rule.Check, path rule.Path, value any) {
	on := check.On(path)
	switch value := value.(type) {
	case string:
		checkXMLText(check, path, value)
		if value == "_remove_" || value == "_removed_" {
			on.Refuse(`the operator takes %q as an order to remove the setting. To do that, use remove="1" in files.`, value)
		}
	case float64:
		if math.IsNaN(value) || math.Abs(value) > MaxExactInteger {
			on.Refuse("%v is not a number that arrives with all its digits. Quote it.", value)
		}
	case map[string]any:
		if _, isSourced := value["valueFrom"]; isSourced {
			check.OnKey(path).Refuse("is in the operator's valueFrom form, with which it would restart the servers at every change. %s", valueFromRemedy)
			return
		}
		check.OnKey(path).Refuse("holds more keys. Write each as one path with / between levels, as in merge_tree/max_suspicious_broken_parts.")
	case []any:
		check.OnKey(path).Refuse("is a list, and a setting takes one value. Put repeated elements in files.")
	}
}

func checkXMLText(check *rule.Check, path rule.Path, text string) {
	outsideXML := func(r rune) bool {
		return r < ' ' && !strings.ContainsRune("\t\n\r", r) || r == 0xFFFE || r == 0xFFFF
	}
	if i := strings.IndexFunc(text, outsideXML); i >= 0 {
		check.On(path).Refuse("holds %U, which XML cannot represent. Remove it.", []rune(text[i:])[0])
	}
}

func checkAtLeast(check *rule.Check, path rule.Path, value, least int) {
	if value < least {
		check.On(path).Refuse("%d is too low. Use %s or more.", value, rule.Public(strconv.Itoa(least)))
	}
}
