package provider_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// table is one child, in all the inputs that have it. For each of its leaves and each value of that leaf, it lists the inputs that give it.
type table struct {
	inputs []string
	leaves map[string]map[string][]string
}

func (c *table) add(input string, child any) {
	c.inputs = append(c.inputs, input)
	whole := resource.NewPropertyValue(child)
	for _, path := range harness.Paths(whole, nil) {
		value, _ := path.Get(whole)
		if len(harness.Paths(value, nil)) > 0 {
			continue
		}
		text, _ := json.Marshal(value.Mappable()) // only plain data
		if c.leaves[path.String()] == nil {
			c.leaves[path.String()] = map[string][]string{}
		}
		c.leaves[path.String()][string(text)] = append(c.leaves[path.String()][string(text)], input)
	}
}

// String has each value once. It names the inputs that give a value, unless all do.
func (c *table) String() string {
	text := "in " + strings.Join(c.inputs, ", ") + "\n"
	for _, path := range slices.Sorted(maps.Keys(c.leaves)) {
		values := c.leaves[path]
		for _, value := range slices.Sorted(maps.Keys(values)) {
			text += path + c.where(values[value]) + ":" + readable(value) + "\n"
		}
	}
	return text
}

func (c *table) where(inputs []string) string {
	others := slices.DeleteFunc(slices.Clone(c.inputs), func(input string) bool { return slices.Contains(inputs, input) })
	switch {
	case len(others) == 0:
		return ""
	case len(others) < len(inputs):
		return " (not in " + strings.Join(others, ", ") + ")"
	}
	return " (in " + strings.Join(inputs, ", ") + ")"
}

// readable spreads a file over its lines, so that a diff shows the line that has changed.
func readable(value string) string {
	var text string
	if json.Unmarshal([]byte(value), &text) != nil {
		return " " + value
	}
	if !strings.Contains(text, "\n") {
		return fmt.Sprintf(" %q", text)
	}
	return "\n  |" + strings.ReplaceAll(text, "\n", "\n  |")
}

// goldenPart returns the file that a child belongs in, and what that file keeps of it.
func goldenPart(key string, view harness.Tree) (file string, kept any) {
	kind, name, _ := strings.Cut(key, " ")
	switch {
	case kind == "Job":
		// A Job's program is in its folder, and its pod is the same as any other's.
		settings := harness.Tree{}
		for _, variable := range spec.As[batchv1.Job](view[key]).Spec.Template.Spec.Containers[0].Env {
			if variable.ValueFrom == nil && !strings.HasPrefix(variable.Name, "RERUN_ON_") {
				settings[variable.Name] = variable.Value
			}
		}
		return "job-" + strings.TrimPrefix(name, "analytics-"), settings
	case kind == "Step":
		// Its connection is the harness's, and the Job that empties a bucket is in its folder.
		inputs := spec.As[struct {
			Task      string
			Arguments harness.Tree
		}](view[key])
		delete(inputs.Arguments, "job")
		return kind, harness.Tree{inputs.Task: inputs.Arguments}
	case kind == "CronJob":
		schedule := spec.As[harness.Tree](view[key])
		delete(schedule["spec"].(harness.Tree), "jobTemplate")
		return kind, schedule
	case kind == "PodTemplate", strings.HasSuffix(name, "-preflight"):
		return kind, nil // a copy of what an installation holds
	case reflect.DeepEqual(view[key], view[strings.TrimSuffix(kind, "Patch")+" "+name]) && strings.HasSuffix(kind, "Patch"):
		return kind, nil
	}
	return kind, view[key]
}

// The golden files show in a diff what a change does to users: a new name replaces a child, and a new pod template restarts its pods.
func TestChildrenStayAsReleased(t *testing.T) {
	t.Parallel()
	files := map[string]map[string]*table{}
	least := []harness.Full{{Name: "least-cluster", Kind: harness.Cluster}, {Name: "least-operator", Kind: harness.Operator}}
	for _, f := range append(harness.FullInputs(t), least...) {
		view := f.View(t)
		for key := range view {
			file, kept := goldenPart(key, view)
			if files[file] == nil {
				files[file] = map[string]*table{}
			}
			if key += " of " + f.Kind; files[file][key] == nil {
				files[file][key] = &table{leaves: map[string]map[string][]string{}}
			}
			files[file][key].add(f.Name, kept)
		}
	}

	const folder = "testdata/golden/"
	if *update {
		require.NoError(t, os.RemoveAll(folder))
		require.NoError(t, os.MkdirAll(folder, 0o755))
	}
	for file, children := range files {
		var parts []string
		for _, key := range slices.Sorted(maps.Keys(children)) {
			parts = append(parts, fmt.Sprintf("== %s, %s", key, children[key]))
		}
		path, text := folder+file+".txt", strings.Join(parts, "\n")
		if *update {
			require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
		}
		golden, err := os.ReadFile(path)
		require.NoError(t, err, "go test ./provider -update writes it")
		assert.Equal(t, string(golden), text, path)
	}
	stored, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Len(t, stored, len(files), "a child is gone")
}
