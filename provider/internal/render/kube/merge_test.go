package kube_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
)

func TestListsMergeByNameOnlyIfEveryEntryHasOne(t *testing.T) {
	base := kube.Tree{"named": kube.List{kube.Tree{"name": "a", "kept": 1}}, "plain": kube.List{1}, "removed": 1}
	over := kube.Tree{"named": kube.List{kube.Tree{"name": "b"}, kube.Tree{"name": "a", "added": 2}}, "plain": kube.List{2}, "removed": nil}
	assert.Equal(t, kube.Tree{"named": kube.List{kube.Tree{"name": "a", "kept": 1, "added": 2}, kube.Tree{"name": "b"}}, "plain": kube.List{2}},
		kube.MergeByName(base, over))
	assert.Equal(t, kube.Tree{"named": over["named"], "plain": kube.List{2}}, kube.Merge(base, over))
	assert.Equal(t, kube.List{kube.Tree{"name": "a", "kept": 1}}, base["named"], "the base stays as it was")
}
