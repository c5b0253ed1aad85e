package provider_test

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func pages(t *testing.T, patterns ...string) map[string]string {
	texts := map[string]string{}
	for _, pattern := range patterns {
		paths, err := filepath.Glob("../" + pattern)
		require.NoError(t, err)
		require.NotEmpty(t, paths)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			texts[path] = string(text)
		}
	}
	return texts
}

func matches(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// accepts checks a program, some of its resources, or some of a cluster's inputs. Other resources' outputs are unknown.
func accepts(t *testing.T, path, text string) {
	resources := parse(t, text)
	if inner, isProgram := resources["resources"].(tree); isProgram {
		resources = inner
	} else if !strings.Contains(text, "type: kubernetes-clickhouse") {
		inputs := parse(t, `{objectStore: {bucket: acme-analytics, region: us-east-2, auth: {secretRef: {name: k}}}}`)
		maps.Copy(inputs, resources)
		resources = tree{"": tree{"type": "kubernetes-clickhouse:index:" + cluster, "properties": with(t, cluster, inputs).Mappable()}}
	}
	for _, declared := range resources {
		if kind, isOurs := strings.CutPrefix(declared.(tree)["type"].(string), "kubernetes-clickhouse:index:"); isOurs {
			properties, _ := declared.(tree)["properties"].(tree)
			r := construct(t, kind, resource.NewPropertyMapFromMapRepl(properties, nil, func(value any) (resource.PropertyValue, bool) {
				text, _ := value.(string)
				return asUnknown(resource.PropertyValue{}), strings.HasPrefix(text, "${")
			}))
			require.NoError(t, r.err, "%s\n%s", path, text)
			assert.Empty(t, r.warnings, path)
		}
	}
}

func TestEveryYAMLExampleIsAccepted(t *testing.T) {
	t.Parallel()
	blocks := 0
	for path, text := range pages(t, "README.md", "docs/*.md") {
		for _, block := range matches("(?s)```yaml\n(.*?)```", text) {
			accepts(t, path, block)
			blocks++
		}
	}
	assert.Greater(t, blocks, 8)
	for path, text := range pages(t, "examples/*/Pulumi.yaml") {
		if strings.Contains(text, "runtime: yaml") {
			accepts(t, path, text)
		}
	}
}

func TestWhatTheDocsPointAtExists(t *testing.T) {
	all, makefile := pages(t, "README.md", "docs/*.md"), pages(t, "Makefile")["../Makefile"]
	var tests string
	for _, text := range pages(t, "tests/*/*_test.go") {
		tests += text
	}
	for path, text := range all {
		for _, link := range matches(`\]\((.*?)\)`, text) {
			file, anchor, _ := strings.Cut(link, "#")
			target := filepath.Join(filepath.Dir(path), file)
			if file == "" {
				target = path
			}
			_, err := os.Stat(target)
			require.NoError(t, err, path)
			assert.True(t, anchor == "" || strings.Contains(strings.ToLower(strings.ReplaceAll(all[target], " ", "-")), "#-"+anchor+"\n"), "%s: %s", path, link)
		}
		for _, target := range matches("(?m)(?:^|`|=\\S+ )make (?:-s )?([a-z-]+)", text) {
			assert.Contains(t, makefile, "\n"+target+":", path)
		}
		for _, script := range matches(`(tests/[\w/]+\.sh)`, text) {
			assert.FileExists(t, "../"+script, path)
		}
		for _, test := range matches("`(Test\\w+)`", text) {
			assert.Contains(t, tests, "func "+test+"(", path)
		}
	}
}
