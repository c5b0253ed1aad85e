package sqltext_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/sqltext"
)

func FuzzSplit(f *testing.F) {
	for _, seed := range []string{
		"SELECT 'a;''b', \"c;\", `d\\`;`; -- e;\n/* f /* ; */ */ SELECT $g$;$g$, ‘;’ # h;", "INSERT INTO t (a) FORMAT CSV\n1,it's\n", "$a$$b$ $ $$ '",
		"-- +goose Up\n-- +goose StatementBegin\nSELECT 1;\n-- +goose StatementEnd\n-- +goose Down\nDROP TABLE t;", "-- migrate:up\nINSERT INTO t SELECT * FROM input('a Int') FORMAT TSV 1",
		"ALTER TABLE `a`.“b” UPDATE c = mysql(d, 'password') WHERE 1 SETTINGS a = -2; USE \"e\"; DROP INDEX i ON t; CREATE OR REPLACE USER u IDENTIFIED BY x",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var joined strings.Builder
		for token := range sqltext.Tokens(text) {
			require.NotEmpty(t, token.Text)
			joined.WriteString(token.Text)
		}
		require.Equal(t, text, joined.String())

		statements, _ := sqltext.Split(text)
		for _, s := range statements {
			require.Contains(t, text, s.SQL+s.Rows)
			sqltext.EffectOf(s.SQL)
			sqltext.Masked(s.SQL, 0)
			s.Hide(text)
			require.Equal(t, s.SQL, sqltext.WithSettings(s.SQL, nil))
			sqltext.WithSettings(s.SQL, map[string]string{"a": "1"})
			again, _ := sqltext.Split(s.SQL)
			require.Len(t, again, 1)
			require.Equal(t, s.SQL, again[0].SQL)
		}
		up, problem := sqltext.Migration(text)
		require.True(t, problem == nil || up == nil && problem.Line >= 1)
	})
}
