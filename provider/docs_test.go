package provider_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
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

// accepts checks a program, some of its resources, or some of a cluster's inputs. Other resources' outputs are unknown.
func accepts(t *testing.T, path, text string) {
	resources := harness.Parse(t, text)
	if inner, isProgram := resources["resources"].(harness.Tree); isProgram {
		resources = inner
	} else if !strings.Contains(text, "type: kubernetes-clickhouse") {
		inputs := harness.Parse(t, `{objectStore: {bucket: acme-analytics, region: us-east-2, auth: {secretRef: {name: k}}}}`)
		maps.Copy(inputs, resources)
		resources = harness.Tree{"": harness.Tree{"type": "kubernetes-clickhouse:index:" + harness.Cluster, "properties": harness.With(t, harness.Cluster, inputs).Mappable()}}
	}
	for _, declared := range resources {
		if kind, isOurs := strings.CutPrefix(declared.(harness.Tree)["type"].(string), "kubernetes-clickhouse:index:"); isOurs {
			properties, _ := declared.(harness.Tree)["properties"].(harness.Tree)
			delete(properties, "adoptExisting") // there is nothing here to adopt
			if folder, isGiven := properties["directory"].(string); isGiven {
				properties["directory"] = "../examples/migrations/" + folder
			}
			r := harness.Construct(t, kind, resource.NewPropertyMapFromMapRepl(properties, nil, func(value any) (resource.PropertyValue, bool) {
				text, _ := value.(string)
				return harness.AsUnknown(resource.PropertyValue{}), strings.HasPrefix(text, "${")
			}))
			require.NoError(t, r.Err, "%s\n%s", path, text)
			assert.Empty(t, r.Warnings, path)
		}
	}
}

func TestEveryYAMLExampleIsAccepted(t *testing.T) {
	t.Parallel()
	blocks := 0
	for path, text := range pages(t, "README.md", "docs/*.md") {
		for _, block := range harness.Matches("(?s)```yaml\n(.*?)```", text) {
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

func TestEachPageOfTheManualOpensWithAWholeProgram(t *testing.T) {
	// The reference has an example for each resource, the next opens with commands, and the rest are about the package itself.
	others := []string{"reference.md", "installation-configuration.md", "internals.md", "testing.md", "speed.md"}
	for path, text := range pages(t, "docs/*.md") {
		if !slices.Contains(others, filepath.Base(path)) {
			assert.Regexp(t, "^[^|]*?```yaml\nname: \\S+\nruntime: yaml\n", text, path)
		}
	}
}

func TestWhatTheDocsPointAtExists(t *testing.T) {
	all, makefile := pages(t, "*.md", "docs/*.md"), pages(t, "Makefile")["../Makefile"]
	var tests string
	for _, text := range pages(t, "tests/*/*_test.go") {
		tests += text
	}
	for path, text := range all {
		for _, link := range harness.Matches(`\]\((.*?)\)`, text) {
			file, anchor, _ := strings.Cut(link, "#")
			target := filepath.Join(filepath.Dir(path), file)
			if file == "" {
				target = path
			}
			_, err := os.Stat(target)
			require.NoError(t, err, path)
			assert.True(t, anchor == "" || strings.Contains(strings.ToLower(strings.NewReplacer(" ", "-", `"`, "").Replace(all[target])), "#-"+anchor+"\n"), "%s: %s", path, link)
		}
		for _, target := range harness.Matches("(?m)(?:^|`|=\\S+ )make (?:-s )?([a-z-]+)", text) {
			assert.Contains(t, makefile, "\n"+target+":", path)
		}
		for _, script := range harness.Matches(`(tests/[\w/]+\.sh)`, text) {
			assert.FileExists(t, "../"+script, path)
		}
		for _, test := range harness.Matches("`(Test\\w+)`", text) {
			assert.Contains(t, tests, "func "+test+"(", path)
		}
	}
}

func TestNoRunbookAsksForWhatAnUpdateDoesByItself(t *testing.T) {
	for path, text := range pages(t, "README.md", "docs/*.md") {
		// That page says why the package does not use it.
		if !strings.HasSuffix(path, "internals.md") {
			assert.NotContains(t, text, "RESTORE REPLICA", path)
		}
	}
	for path, text := range pages(t, "docs/runbooks.md") {
		assert.NotContains(t, text, "reconcileId", path)
	}
}
