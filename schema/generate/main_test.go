package main

import (
	"bytes"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider"
)

func TestGeneratedFilesAreFresh(t *testing.T) {
	files, err := generate(t.Context())
	require.NoError(t, err)
	repository := os.DirFS("../..")
	for name, want := range files {
		committed, _ := fs.ReadFile(repository, name)
		assert.Truef(t, bytes.Equal(want, committed), "%s is stale: run make generate", name)
	}
	for folder := range sdks {
		require.NoError(t, fs.WalkDir(repository, folder, func(name string, entry fs.DirEntry, err error) error {
			if slices.Contains([]string{"node_modules", "bin", "build", "__pycache__"}, entry.Name()) || strings.HasSuffix(name, ".egg-info") {
				return fs.SkipDir // left by an install
			}
			assert.Truef(t, entry.IsDir() || files[name] != nil, "%s is no longer generated: run make generate", name)
			return err
		}))
	}
}

func TestTheReferenceHasEveryLimitOfTheGuard(t *testing.T) {
	files, err := generate(t.Context())
	require.NoError(t, err)
	for resource, limits := range provider.Limits() {
		_, section, _ := strings.Cut(string(files["docs/reference.md"]), "\n## "+resource+"\n")
		section, _, _ = strings.Cut(section, "\n## ")
		for input, limit := range limits {
			assert.Regexp(t, `(?m)^\| .`+regexp.QuoteMeta(input)+`. .* `+regexp.QuoteMeta(limit)+` \|$`, section)
		}
	}
}
