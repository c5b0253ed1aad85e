package engine

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFolderOfMigrationsIsFoundBesideTheProgramAndStaysOutOfPlainState(t *testing.T) {
	p := rendered(t, clusterKind, `{}`)
	require.NoError(t, os.Mkdir(filepath.Join(p.Dir, "migrations"), 0o700))
	write := func(name string) {
		require.NoError(t, os.WriteFile(filepath.Join(p.Dir, "migrations", name), []byte("CREATE USER u IDENTIFIED BY 'canary-password'"), 0o600))
	}
	write("1_a.sql")
	p.Add("tables", "ClickHouseSchema", `{cluster: "${analytics.ref}", directory: migrations}`).Options = map[string]any{"protect": true}
	p.Outputs["applied"] = "${tables.applied}"
	printed := p.Run("up", "--yes", "--diff")
	p.Run("up", "--yes", "--expect-no-changes")

	t.Log("release 0.2.0 had a protected Pin of another name")
	stored := filepath.Join(t.TempDir(), "state.json")
	require.NoError(t, os.WriteFile(stored, []byte(strings.ReplaceAll(p.Run("stack", "export"), "::tables-owner", "::tables-image")), 0o600))
	p.Run("stack", "import", "--file", stored)
	write("2_b.sql")
	printed += p.Run("up", "--yes", "--diff")
	assert.Equal(t, []any{"1_a.sql", "2_b.sql"}, p.Output("applied"))
	assert.NotContains(t, printed+p.Run("stack", "export"), "canary")
}
