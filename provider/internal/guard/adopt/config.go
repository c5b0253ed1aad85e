package adopt

import (
	"fmt"
	"maps"
	"strings"

	"github.com/beevik/etree"
	"go.yaml.in/yaml/v3"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// config is an installation's settings and files, as values by path.
type config map[string]string

// configOf looks at every depth, as a cluster, a shard, a replica and a host template can each have their own.
func configOf(part any) config {
	found := config{}
	switch part := part.(type) {
	case []any:
		for _, entry := range part {
			maps.Copy(found, configOf(entry))
		}
	case map[string]any:
		found.addTree("", part["settings"])
		files, _ := part["files"].(map[string]any)
		for _, file := range files {
			found.addFile(fmt.Sprint(file))
		}
		for _, value := range part {
			maps.Copy(found, configOf(value))
		}
	}
	return found
}

func (c config) addFile(text string) {
	var tree map[string]any
	if document := etree.NewDocument(); document.ReadFromString(text) == nil && document.Root() != nil {
		c.addElement("", document.Root())
	} else if yaml.Unmarshal([]byte(text), &tree) == nil {
		c.addTree("", tree)
		c.addTree("", tree["clickhouse"])
	}
}

func (c config) addElement(prefix string, parent *etree.Element) {
	for _, element := range parent.ChildElements() {
		c[prefix+element.Tag] = strings.TrimSpace(element.Text())
		c.addElement(prefix+element.Tag+"/", element)
	}
}

func (c config) addTree(prefix string, tree any) {
	entries, _ := tree.(map[string]any)
	for key, value := range entries {
		c[prefix+key] = fmt.Sprint(value)
		c.addTree(prefix+key+"/", value)
	}
}

// first returns the first of some paths that is set, or has something set inside it.
func (c config) first(paths ...string) string {
	for _, path := range paths {
		for set := range c {
			if strings.HasPrefix(set+"/", path+"/") {
				return path
			}
		}
	}
	return ""
}

func (c config) replicatesUsers(cluster *spec.Cluster) string {
	const section = "user_directories/replicated"
	switch {
	case c.first(section) == "":
		return "false"
	case strings.TrimSuffix(c[section+"/zookeeper_path"], "/")+"/" == names.Of(cluster).AccessPath():
		return "true"
	}
	return guard.Custom
}
