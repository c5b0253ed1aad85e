package spec_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

func withImages(t require.TestingT, repository, pruneImage string) *harness.Result {
	return harness.Construct(t, harness.Cluster, harness.With(t, harness.Cluster, harness.Tree{
		"image": harness.Tree{"repository": repository}, "backup": harness.Tree{"schedule": "@daily", "pruneImage": pruneImage},
		"objectStore": harness.Parse(t, `{bucket: acme, region: us-east-2, auth: {secretRef: {name: k}}}`),
	}))
}

// The patterns are those of release 0.1.0.
func TestNoImageThatAReleaseAcceptedIsRefused(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		require.NoError(t, withImages(t,
			rapid.StringMatching(`([A-Za-z0-9.-]+(:\d+)?/)?[a-z0-9]+([._-]+[a-z0-9]+)*(/[a-z0-9]+([._-]+[a-z0-9]+)*)*`).Draw(t, "repository"),
			rapid.StringMatching(`[\w][\w./:-]*(:[\w.-]+|@sha256:[0-9a-f]{64})`).Draw(t, "pruneImage")).Err)
	})
}

func TestAnImageIsReadAsAContainerRuntimeReadsIt(t *testing.T) {
	r := withImages(t, "[fd00::1]:5000/team/server", "localhost:5000/aws-cli:2@sha256:"+strings.Repeat("a", 64))
	require.NoError(t, r.Err)
	assert.Empty(t, r.Warnings)

	r = withImages(t, "team/click..house", "team//aws-cli:2")
	require.NoError(t, r.Err)
	assert.Regexp(t, `image.repository: .* no node can pull it.*backup.pruneImage: .* no node can pull it`, r.Warnings)
}
