package schema_test

import (
	"encoding/hex"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/sqltext"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

// hazards are what could open or close a string, a name, a heredoc or a comment, or end a statement.
var hazards = strings.Split(";|;|;|'|''|\"|`|\\|\\\\|\\'|--|//|#|# |#!|/*|*/|*|/|$|$$|$a$|$b$|\n|\r| |a|1|‘|’|“|”|\uFEFF|\u00A0|表|, ", "|")

// drawQuery returns a query that is well formed unless what is inside a token ends that token early, which it often does.
func drawQuery(t *rapid.T) string {
	inside := func() string {
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom(hazards), 0, 3).Draw(t, "inside"), "")
	}
	text := "SELECT 1"
	for range rapid.IntRange(1, 3).Draw(t, "pieces") {
		text += fmt.Sprintf(rapid.SampledFrom([]string{
			", '%s'", ", ‘%s’", ", $$%s$$", ", $a$%s$a$", ", 1 AS \"x%s\"", ", 1 AS `x%s`", ", 1 AS “x%s”", ", 1 AS x$%s", " --%s\n", " //%s\n", " # %s\n", " #!%s\n", " /*%s*/", " /*/*%s*/;*/", "%s",
		}).Draw(t, "shape"), inside())
	}
	return text
}

// The server parses a query that is followed by a second as one if the semicolon between them is inside a token, and refuses it otherwise.
// So where it takes a text, the lexer must find one statement there that means the same, and then a second after a semicolon.
func TestTheLexerEndsAStatementWhereTheServerDoes(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up()
		taken, refused := 0, 0
		formatted := func(t *rapid.T, texts []string) []string {
			var literals []string
			for _, text := range texts {
				literals = append(literals, "unhex('"+hex.EncodeToString([]byte(text))+"')")
			}
			answer, err := n.Ask(0, "SELECT ifNull(hex(formatQuerySingleLineOrNull(arrayJoin(["+strings.Join(literals, ", ")+"]))), 'refused')")
			require.NoError(t, err)
			return strings.Split(answer, "\n")
		}
		rapid.Check(t, func(t *rapid.T) {
			queries := rapid.SliceOfN(rapid.Custom(drawQuery), 50, 50).Draw(t, "queries")
			var firsts []string
			for _, query := range queries {
				found, _ := sqltext.Split(query)
				firsts = append(firsts, found[0].SQL)
			}
			whole, first := formatted(t, queries), formatted(t, firsts)
			for i, query := range queries {
				found, problem := sqltext.Split(query)
				if whole[i] == "refused" {
					refused++
					require.False(t, problem == nil && len(found) == 1 && first[i] != "refused", "the server refuses %q, which the lexer reads as %q", query, firsts[i])
					continue
				}
				taken++
				require.Nil(t, problem, "%q", query)
				require.Len(t, found, 1, "%q", query)
				require.Equal(t, whole[i], first[i], "%q", query)
				both, _ := sqltext.Split(query + "\n;SELECT 2")
				require.Len(t, both, 2, "%q", query)
			}
		})
		t.Logf("the server has taken %d texts, and refused %d", taken, refused)
		require.Greater(t, min(taken, refused), 100)
	})
}
