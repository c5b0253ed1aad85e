package provider_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Shell in a pod is slow to start and hard to test. Logic that does not need a pod belongs in a Step.
func TestTheShellInPodsStaysSmall(t *testing.T) {
	lines := 0
	require.NoError(t, filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".sh" {
			return err
		}
		text, err := os.ReadFile(path)
		lines += bytes.Count(text, []byte("\n"))
		return err
	}))
	assert.Positive(t, lines)
	assert.LessOrEqual(t, lines, 1200)
}
