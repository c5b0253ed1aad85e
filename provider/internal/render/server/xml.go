package server

import (
	"maps"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// XMLFile is a configuration file with what fill puts in its root.
func XMLFile(fill func(root *etree.Element)) string {
	document := etree.NewDocument()
	document.WriteSettings.CanonicalText = true // leaves SQL's quotes readable
	fill(document.CreateElement("clickhouse"))
	// The XML writer would turn a placeholder's NUL into other text. Return the placeholder unchanged, so that package child finds it and reports it.
	for _, element := range document.FindElements("//*") {
		if kube.HasPlaceholder(element.Text()) {
			return "<" + element.Tag + ">" + element.Text()
		}
	}
	document.IndentWithSettings(&etree.IndentSettings{Spaces: 2, PreserveLeafWhitespace: true})
	text, _ := document.WriteToString() // memory takes every write
	return text
}

// literal escapes text for a configuration file. ClickHouse replaces ${a.b} with the value at that path, and has no escape for it. So
// literal separates $ from { with a reference to an empty element, which it adds to the given section of root.
func literal(root *etree.Element, section, text string) string {
	if strings.Contains(text, "${") {
		ElementAt(root, section+"/"+emptyElement)
	}
	return strings.ReplaceAll(text, "${", "$${"+section+"."+emptyElement+"}{")
}

const emptyElement = spec.OwnPrefix + "empty"

// topElements returns the children of a file's root. A file that is unknown as yet has none.
func topElements(text string) []*etree.Element {
	document := etree.NewDocument()
	if document.ReadFromString(text) != nil || document.Root() == nil {
		return nil
	}
	return document.Root().ChildElements()
}

// SettingsFile is what the operator makes of settings.
func SettingsFile(settings map[string]string) string {
	return XMLFile(func(root *etree.Element) { addSettings(root, settings) })
}

func addSettings(parent *etree.Element, settings map[string]string) { AddPaths(parent, "", settings) }

// AddPaths writes each text at its path, and a list as one element for each of its texts.
func AddPaths[V any](parent *etree.Element, prefix string, values map[string]V) {
	for _, path := range slices.Sorted(maps.Keys(values)) {
		element := ElementAt(parent, prefix+path)
		text, isOne := any(values[path]).(string)
		texts := []string{text}
		if !isOne {
			texts = spec.As[[]string](values[path])
		}
		for i, text := range texts {
			if i > 0 {
				element = element.Parent().CreateElement(element.Tag)
			}
			element.SetText(text)
		}
	}
}

// ElementAt returns the element at path, and creates what is missing. It searches children from the end, where sorted paths find their section soonest.
func ElementAt(element *etree.Element, path string) *etree.Element {
next:
	for tag := range strings.SplitSeq(path, "/") {
		for _, token := range slices.Backward(element.Child) {
			if child, ok := token.(*etree.Element); ok && child.Tag == tag {
				element = child
				continue next
			}
		}
		element = element.CreateElement(tag)
	}
	return element
}
