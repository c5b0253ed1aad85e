package spec_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

type migrations = map[string]string

func writeFolder(t *testing.T, files migrations) string {
	folder := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	return folder
}

func withFolder(t *testing.T, files migrations) *harness.Result {
	return harness.Construct(t, harness.Schema, harness.With(t, harness.Schema, harness.Tree{"directory": writeFolder(t, files)}))
}

func TestMigrationsAreTakenInTheOrderOfTheirNumbers(t *testing.T) {
	r := withFolder(t, migrations{
		"10_c.SQL": "", "009_b.Up.Sql": "", "009_b.DOWN.SQL": "'", "0.sql": "", "202601020304050607080910_表.sql": "",
		"README.md": "", "1_notes.md": "", ".1_swap.sql": "", "._0.sql": "", "0.sql~": "", "embed.go": "", "seeds/1_a.sql": "",
	})
	require.NoError(t, r.Err)
	assert.Equal(t, []any{"0.sql", "009_b.Up.Sql", "10_c.SQL", "202601020304050607080910_表.sql"}, r.At(t, "outputs", "applied"))
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	const clean = "-- +goose Up\n-- Größe\nSELECT 'строка\n表';\n-- +goose Down\nDROP TABLE t;\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	want, _ := json.Marshal(clean)
	for _, text := range []string{clean, "\uFEFF" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"), wide} {
		r := withFolder(t, migrations{"1_a.sql": text})
		require.NoError(t, r.Err)
		assert.Equal(t, `{"files":[{"name":"1_a.sql","text":`+string(want)+`}]}`, r.At(t, "Step analytics-schema", "arguments.source"))
		assert.NotContains(t, fmt.Sprint(r.View(harness.Redacted)), "SELECT", "SQL is never in plain state")
	}
}

func TestAFolderThatCouldBeMisreadIsRefused(t *testing.T) {
	for says, files := range map[string]migrations{
		"01_a.sql and 1_b.sql have the same number": {"01_a.sql": "", "1_b.sql": ""},
		"V1__a.sql does not start with a number":    {"V1__a.sql": ""},
		"١_a.sql does not start with a number":      {"١_a.sql": ""},
		"2_b.go is numbered like a migration":       {"1_a.sql": "", "2_b.go": ""},
		"1_a is numbered like a migration":          {"1_a/up.sql": ""},
		"2_a_down.sql may undo a migration":         {"2_a_down.sql": ""},
		"has no migrations":                         {"clickhouse/1_a.sql": ""},
		"1_a.sql is not text in UTF-8":              {"1_a.sql": "SELECT 'Gr\xf6\xdfe'"},
		"1_b.sql is not text in UTF-8":              {"1_b.sql": "S\x00E\x00"},
		"1_a.sql, line 2 opens a string":            {"1_a.sql": "SELECT\r\n'canary"},
	} {
		r := withFolder(t, files)
		require.ErrorContains(t, r.Err, says)
		assert.Regexp(t, "^directory: ", r.Err.Error())
		assert.NotContains(t, r.Err.Error(), "canary")
		assert.Empty(t, r.Children)

		inputs := harness.With(t, harness.Schema, nil)
		inputs["directory"] = resource.MakeSecret(resource.NewProperty(writeFolder(t, files)))
		assert.NotContains(t, harness.Construct(t, harness.Schema, inputs).Err.Error(), os.TempDir())
	}
}

// The large file is all NUL, so reading it would give another message.
func TestAFolderPastTheLimitIsRefusedUnread(t *testing.T) {
	folder := writeFolder(t, migrations{"1_a.sql": "", "2_b.sql": ""})
	require.NoError(t, os.Truncate(filepath.Join(folder, "1_a.sql"), 1<<30))
	require.EqualError(t, harness.Construct(t, harness.Schema, harness.With(t, harness.Schema, harness.Tree{"directory": folder})).Err,
		"directory: comes to 1048576 KiB in 2 files, and the limits are 2,048 KiB and 5,000 files. Remove the oldest files that have run, or load bulk data from a bucket.")
	assert.NoError(t, withFolder(t, migrations{"1_a.sql": strings.Repeat(" ", 2<<20)}).Err)
}
