package engine

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

var printedToken = regexp.MustCompile(`allowChanges: \["(.*?)"\]`)

type edit struct {
	Kind, Says string
	From, To   stack.Tree
	Tokens     []string
}

func slow(t *testing.T) {
	if testing.Short() {
		t.Skip("slow: make test-full runs it")
	}
}

func TestEdits(t *testing.T) {
	slow(t)
	t.Parallel()
	text, err := os.ReadFile("../../provider/internal/guard/testdata/changes.yaml")
	require.NoError(t, err)
	var edits []edit
	require.NoError(t, yaml.Unmarshal(text, &edits))
	byStart := map[string][]edit{}
	for _, e := range edits {
		// A Helm release cannot be rendered to files. The end-to-end suite edits an operator.
		if e.Kind = cmp.Or(e.Kind, clusterKind); least[e.Kind] != "" {
			start := fmt.Sprint(e.Kind, e.From)
			byStart[start] = append(byStart[start], e)
		}
	}

	for start, edits := range byStart {
		t.Run(start, func(t *testing.T) {
			p := rendered(t, edits[0].Kind, `{}`)
			base := maps.Clone(p.Properties)
			maps.Copy(p.Properties, edits[0].From)
			p.Up()
			for _, e := range edits {
				p.Properties = maps.Clone(base)
				maps.Copy(p.Properties, e.To)
				if e.Tokens == nil && e.Says == "" {
					p.Run("preview")
					continue
				}
				output := p.Fail("preview")
				var tokens []string
				for _, match := range printedToken.FindAllStringSubmatch(output, -1) {
					tokens = append(tokens, match[1])
				}
				assert.Equal(t, e.Tokens, tokens, output)
				assert.Contains(t, output, e.Says)
			}
		})
	}
}

func TestARefusalChangesNothingHoweverTheUpdateIsRun(t *testing.T) {
	p := rendered(t, clusterKind, `{shards: 2}`)
	p.Outputs["port"] = "${analytics.connection.port}"
	p.Up()
	before := p.installations(t)
	require.Len(t, before, 2)

	p.Set(`{shards: 1}`)
	for _, flags := range [][]string{
		nil,
		{"--continue-on-error"},
		{"--target", "**::analytics-installation"},
		{"--target", "**::analytics-keeper", "--target-dependents"},
		{"--exclude", "**::analytics-revision"},
	} {
		output := p.Fail(stack.Up(flags...)...)
		assert.Contains(t, output, `allowChanges: ["shards:2->1"]`, flags)
		assert.Contains(t, output, `allowChanges: ["keeper:managed->none"]`, flags)
		assert.Equal(t, before, p.installations(t), flags)
		assert.EqualValues(t, 9000, p.Output("port"), "other stacks read this")
	}

	p.Set(`{allowChanges: ["shards:2->1", "keeper:managed->none", "replicateSqlUsers:true->false"]}`)
	p.Up()
	after := p.installations(t)
	require.Len(t, after, 1)
	assert.Contains(t, after[0], "shardsCount: 1")

	p.Set(`{allowChanges: null}`)
	p.Up()
	assert.Equal(t, after, p.installations(t), "removing a used token changes nothing")
}

func TestATargetedUpdateMustIncludeTheGuard(t *testing.T) {
	p := rendered(t, clusterKind, `{version: "26.5.3"}`)
	p.Up()
	before := p.installations(t)
	p.Up("--target", "**::analytics-installation")

	p.Set(`{version: "26.7.3"}`)
	assert.Contains(t, p.Fail(stack.Up("--target", "**::analytics-installation")...), "--target-dependents")
	assert.Equal(t, before, p.installations(t))

	p.Up("--target", "**::analytics", "--target-dependents")
	assert.Contains(t, p.installations(t)[0], "clickhouse-server:26.7.3")
}

func TestAnUpgradeOfMoreThanAYearWarns(t *testing.T) {
	p := rendered(t, clusterKind, `{version: "25.6"}`)
	p.Up()
	p.Set(`{version: "26.6"}`)
	assert.NotContains(t, p.Run("preview"), "twelve months")
	p.Set(`{version: "26.7"}`)
	assert.Regexp(t, `warning: version: 25.6 to 26.7 spans more than the twelve months`, p.Run("preview"))
}

func TestAProtectedClusterTakesUpdatesAndNoDestroy(t *testing.T) {
	p := rendered(t, clusterKind, `{replicas: 2, version: "26.5.3", createNamespace: true, storage: {size: 10Gi, storageClassName: gp3}}`)
	p.Options = stack.Tree{"protect": true}
	p.Up()
	p.Set(`{replicas: 3, version: "26.7.3", labels: {a: b}, admin: {passwordRevision: "2"}, serverSettings: {mark_cache_size: 1000}}`)
	p.Run("up", "--yes")
	after := p.installations(t)
	assert.Contains(t, p.Fail("destroy", "--yes"), "protected")
	assert.Equal(t, after, p.installations(t))
}
