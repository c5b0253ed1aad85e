package guard_test

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"testing"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/state"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

func init() { harness.SampleProperties() }

var printedToken = regexp.MustCompile(`allowChanges: \["(.*?)"\]`)

// testingT is a *testing.T or a *rapid.T.
type testingT interface {
	require.TestingT
	Context() context.Context
}

// revision is what the guard gets to see of some inputs.
func revision(t testingT, kind string, inputs resource.PropertyMap) property.Map {
	r := harness.Construct(t, kind, inputs)
	require.NoError(t, r.Err)
	return resource.FromResourcePropertyMap(r.Children["Revision analytics-revision"].Inputs)
}

// review has the guard compare two sets of inputs, and returns its refusal and the tokens in it.
func review(t testingT, kind string, before, after resource.PropertyMap) (refusal string, tokens []string) {
	return compare(t, revision(t, kind, before), revision(t, kind, after))
}

// compare is review for revisions, which take far longer to make than to compare.
func compare(t testingT, before, after property.Map) (refusal string, tokens []string) {
	response, err := harness.Serve(t.Context(), t).Check(p.CheckRequest{Urn: harness.URN("state:Revision"), State: before, Inputs: after})
	require.NoError(t, err)
	// A refused revision stays as it was, and the component then gives the reason.
	if refusals, _ := state.Review(before, after); len(refusals) > 0 {
		refusal = refusals.Error()
		require.Equal(t, before.Get("facts"), response.Inputs.Get("facts"))
	} else {
		require.Equal(t, after.Get("facts"), response.Inputs.Get("facts"))
	}
	for _, match := range printedToken.FindAllStringSubmatch(refusal, -1) {
		tokens = append(tokens, match[1])
	}
	return refusal, tokens
}

func TestEdits(t *testing.T) {
	t.Parallel()
	for _, c := range harness.Load[[]struct {
		Kind, Says string
		From, To   harness.Tree
		Tokens     []string
	}](t, "changes.yaml") {
		t.Run(fmt.Sprint(c.Kind, c.From, c.To), func(t *testing.T) {
			kind := cmp.Or(c.Kind, harness.Cluster)
			refusal, tokens := review(t, kind, harness.With(t, kind, c.From), harness.With(t, kind, c.To))
			assert.Equal(t, c.Tokens, tokens, refusal)
			assert.Contains(t, refusal, c.Says)
			assert.Equal(t, c.Tokens == nil && c.Says == "", refusal == "", refusal)
		})
	}
}

// validCluster draws from few values, so that two draws often differ in little.
func validCluster(t *rapid.T) resource.PropertyMap {
	keys := harness.Tree{}
	for _, input := range [][]string{
		{"name", "analytics", "events"},
		{"namespace", "obs", "shop"},
		{"clusterName", "cluster", "main"},
		{"version", `"25.8.4"`, `"25.12"`, `"26.7.3"`},
		{"shards", "1", "2", "3"},
		{"replicas", "1", "2", "3"},
		{"zones", "[]", "[a]", "[a, b]", "[b, a]", "[a, b, c]"},
		{"deletionPolicy", "Retain", "Delete"},
		{
			"storage", "{size: 10Gi}", "{size: 10G, claimName: disk}", "{size: 1Ti, storageClassName: gp3}", `{size: 10240Mi, storageClassName: ""}`,
			"{mode: s3, size: 10Gi, cache: {size: 1Gi}}", "{mode: tiered, size: 10Gi, prefix: a=b, cache: {size: 1Gi}}",
		},
		{
			"objectStore", "{bucket: one, region: us-east-2, auth: {secretRef: {name: k}}}",
			`{bucket: two, endpoint: "http://[::1]:9000", auth: {secretRef: {name: k}}}`,
		},
		{
			"keeper", "{}", "{enabled: true}", "{enabled: false}", "{enabled: true, replicas: 1, zones: [c]}",
			"{enabled: true, clusterName: raft, storage: {size: 1Gi}}", `{enabled: true, version: "25.3", storage: {storageClassName: io2}}`, "{external: {nodes: [{host: a}]}}",
			"{external: {nodes: [{host: a}, {host: b}], root: /}}", `{external: {nodes: [{host: "::1"}], root: /x}}`,
		},
	} {
		keys[input[0]] = harness.Parse(t, "value: "+rapid.SampledFrom(input[1:]).Draw(t, input[0]))["value"]
	}
	if keys["keeper"].(harness.Tree)["enabled"] == false {
		keys["replicas"] = 1
	}
	inputs := harness.With(t, harness.Cluster, keys)
	if key := rapid.SampledFrom(inputs.StableKeys()).Draw(t, "secret"); rapid.Bool().Draw(t, "has a secret") {
		inputs[key] = resource.MakeSecret(inputs[key])
	}
	return inputs
}

func TestPrintedTokensSufficeAndEachIsNeeded(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		first, second := validCluster(t), validCluster(t)
		before := revision(t, harness.Cluster, first)
		changeTo := func(inputs resource.PropertyMap) (string, []string) {
			return compare(t, before, revision(t, harness.Cluster, inputs))
		}
		refusal, _ := changeTo(first)
		require.Empty(t, refusal, "unchanged inputs")

		_, tokens := changeTo(second)
		refusal, _ = changeTo(harness.Allowing(second, tokens))
		require.Empty(t, refusal)

		if len(tokens) > 0 {
			i := rapid.IntRange(0, len(tokens)-1).Draw(t, "left out")
			_, missing := changeTo(harness.Allowing(second, slices.Delete(slices.Clone(tokens), i, i+1)))
			require.Equal(t, tokens[i:i+1], missing)
		}
	})
}

func TestASecretIsShownAsADigest(t *testing.T) {
	secretZone := func(zone string) resource.PropertyMap {
		inputs := harness.With(t, harness.Cluster, nil)
		inputs["zones"] = resource.NewPropertyValue([]any{resource.MakeSecret(resource.NewProperty(zone))})
		return inputs
	}
	refusal, tokens := review(t, harness.Cluster, secretZone("canary-a"), secretZone("canary-b"))
	assert.NotContains(t, refusal, "canary")
	require.Len(t, tokens, 1)
	assert.Regexp(t, `^zones:sha256-[0-9a-f]{12}->sha256-[0-9a-f]{12}$`, tokens[0])

	refusal, _ = review(t, harness.Cluster, harness.With(t, harness.Cluster, harness.Tree{"zones": []any{"canary-a"}}), secretZone("canary-a"))
	assert.Empty(t, refusal, "making a value secret is no edit")
}

func TestWhatIsUnknownIsLeftForTheUpdate(t *testing.T) {
	before, after := harness.With(t, harness.Cluster, nil), harness.With(t, harness.Cluster, harness.Tree{"clusterName": "main"})
	after["version"] = harness.AsUnknown(after["version"])
	_, tokens := review(t, harness.Cluster, before, after)
	assert.Equal(t, []string{"clusterName:cluster->main"}, tokens)

	after["allowChanges"] = resource.NewPropertyValue([]any{harness.AsUnknown(after["version"])})
	refusal, _ := review(t, harness.Cluster, before, after)
	assert.Empty(t, refusal)
}
