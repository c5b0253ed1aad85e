package spec_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

func withImages(t require.TestingT, repository, pruneImage string) *harness.Result {
	return harness.Construct(t, harness.Cluster, harness.With(t, harness.Cluster, harness.Tree{
		"image": harness.Tree{"repository": repository}, "backup": harness.Tree{"schedule": "@daily", "pruneImage": pruneImage},
		"objectStore": harness.Parse(t, `{bucket: acme, region: us-east-2, auth: {secretRef: {name: k}}}`),
	}))
}

func TestAnImageIsReadAsAContainerRuntimeReadsIt(t *testing.T) {
	r := withImages(t, "[fd00::1]:5000/team/server", "localhost:5000/aws-cli:2@sha256:"+strings.Repeat("a", 64))
	require.NoError(t, r.Err)
	assert.Empty(t, r.Warnings)

	r = withImages(t, "team/click..house", "team//aws-cli:2")
	require.ErrorContains(t, r.Err, `image.repository: "team/click..house" is not an image repository`)
	require.ErrorContains(t, r.Err, `backup.pruneImage: "team//aws-cli:2" is not an image with a tag`)
}
