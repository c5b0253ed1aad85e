package provider_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

// combined merges entries of full.yaml, the first winning, and leaves out the paths at which they do not go together.
func combined(t *testing.T, names []string, without ...string) harness.Full {
	all := harness.Full{Kind: harness.Cluster, A: harness.Tree{}, B: harness.Tree{}}
	for _, name := range slices.Backward(names) {
		entries := harness.FullInputs(t)
		f := entries[slices.IndexFunc(entries, func(f harness.Full) bool { return f.Name == name })]
		all.A, all.B = kube.Merge(all.A, f.A), kube.Merge(all.B, f.B)
	}
	all.A, all.B = leaveOut(t, all.A, without...), leaveOut(t, all.B, without...)
	return all
}

func leaveOut(t *testing.T, inputs harness.Tree, paths ...string) harness.Tree {
	value := resource.NewPropertyValue(inputs)
	for _, text := range paths {
		path, err := resource.ParsePropertyPath(text)
		require.NoError(t, err)
		require.True(t, path.Delete(value), text)
	}
	return value.Mappable().(harness.Tree)
}

// withEveryFeature returns clusters that have every feature on. There are two, because some inputs exclude each other.
func withEveryFeature(t *testing.T) map[string]harness.Full {
	features := []string{"cluster-users", "cluster-pod", "cluster", "cluster-production", "cluster-platform"}
	return map[string]harness.Full{
		"a role and its own Keeper": combined(t, slices.Concat([]string{"cluster-tiered-irsa"}, features, []string{"cluster-own-keeper"}),
			"objectStore.auth.secretRef", "pod.serviceAccountName", "overrides.keeper.spec.configuration", "keeper.enabled",
			"systemLogs.manageRetention", "systemLogs.pinStorage"),
		"keys and an external Keeper": combined(t, slices.Concat([]string{"cluster-s3-keys"}, features, []string{"cluster-external-keeper"}),
			"storage.diskType", "systemLogs.ttl", "overrides.keeper", "keeper.enabled"),
	}
}

// plainState is what plain state has of each child. A Job's HIDE_DETAILS is left out, as it says only that some input is secret,
// and so is the digest that covers it.
func plainState(t *testing.T, r *harness.Result) harness.Tree {
	require.NoError(t, r.Err)
	text, err := json.Marshal(r.View(harness.Redacted))
	require.NoError(t, err)
	return spec.As[harness.Tree](json.RawMessage(hideDetails.ReplaceAll(text, []byte("${1}null"))))
}

var hideDetails = regexp.MustCompile(`\{"name":"HIDE_DETAILS","value":"\w+"\}|(/spec-digest":)"\w{32}"`)

// hiddenAs returns value with the parts hidden that are hidden in model.
func hiddenAs(model, value any) any {
	block, isBlock := value.(harness.Tree)
	if modelBlock, ok := model.(harness.Tree); ok && isBlock {
		hidden := harness.Tree{}
		for key := range block {
			hidden[key] = hiddenAs(modelBlock[key], block[key])
		}
		return hidden
	}
	list, isList := value.([]any)
	if modelList, ok := model.([]any); ok && isList && len(list) == len(modelList) {
		hidden := []any{}
		for i := range list {
			hidden = append(hidden, hiddenAs(modelList[i], list[i]))
		}
		return hidden
	}
	if secret := harness.Redacted(nil); model == secret {
		return secret
	}
	return value
}

// assertDeclared takes a rendering in which one input has changed, and is secret. That hides each part that declares the input,
// so all the rest must be as it was before.
func assertDeclared(t *testing.T, path fmt.Stringer, before harness.Tree, changed *harness.Result) {
	require.NoError(t, changed.Err, path)
	for child, after := range plainState(t, changed) {
		if before[child] != nil {
			assert.Equal(t, hiddenAs(after, before[child]), after, "%s changes with %s, and does not have it in its Reads", child, path)
		}
	}
}

func TestEachChildDeclaresEveryInputThatItChangesWith(t *testing.T) {
	t.Parallel()
	for name, f := range withEveryFeature(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for input := range packageSpec(t).Resources["kubernetes-clickhouse:index:"+harness.Cluster].InputProperties {
				assert.True(t, f.A[input] != nil || input == "restore" && strings.HasPrefix(name, "keys"), "%s is not on", input)
			}
			before := plainState(t, f.Construct(t, f.A, harness.Unmarked))
			for _, path := range f.Sample() {
				if value, _ := path.Get(resource.NewPropertyValue(f.A)); !value.IsObject() && !value.IsArray() {
					assertDeclared(t, path, before, f.Construct(t, f.B, resource.MakeSecret, path))
				}
			}

			// The mode cannot change alone, as pvc refuses the inputs of a bucket.
			mode := resource.PropertyPath{"storage", "mode"}
			onVolume := f
			onVolume.A = leaveOut(t, f.A, "storage.cache", "storage.prefix", "storage.policyName", "storage.moveFactor")
			assertDeclared(t, mode, before, onVolume.Construct(t, harness.Parse(t, `storage: {mode: pvc}`), resource.MakeSecret, mode))
		})
	}
}
