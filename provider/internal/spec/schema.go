package spec

import (
	"regexp"

	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// MaxRenderedBytes leaves room in a ConfigMap or Secret, which holds 1 MiB.
const MaxRenderedBytes = 900 << 10

// Schema is the inputs of ClickHouseSchema.
type Schema struct {
	Attached
	Database   string   `pulumi:"database,optional"`
	Statements []string `pulumi:"statements"`
}

// Annotate declares descriptions and defaults.
func (s *Schema) Annotate(a infer.Annotator) {
	s.Attached.Annotate(a)
	a.Describe(&s.Database, "The database that the statements run in. It must exist.")
	a.SetDefault(&s.Database, DefaultDatabase)
	a.Describe(&s.Statements, "One statement an entry. Each runs once in that database, known by its text, so an edited one runs again.")
}

var (
	quotedOrComment = regexp.MustCompile(`(?s)'(\\.|[^'\\])*'|"(\\.|[^"\\])*"|\x60(\\.|[^\x60\\])*\x60|\$\w*\$.*?\$\w*\$|(--|# |#!)[^\n]*|/\*.*?\*/`)
	inlineData      = regexp.MustCompile(`(?i)^\s*INSERT\b[^;]*\bFORMAT\s+\w`)
	nextStatement   = regexp.MustCompile(`;\s*[^\s;]`)
)

func holdsSeveral(statement string) bool {
	code := quotedOrComment.ReplaceAllString(statement, " ")
	return nextStatement.MatchString(code) && !inlineData.MatchString(code)
}

// Check applies the rules and brings the inputs into canonical form.
func (s *Schema) Check(_ string, check *rule.Check) {
	s.Timeout.checkTimeout(check)
	checkDatabaseName(check, "database", s.Database)
	first, size := map[string]rule.Path{}, 0
	for i, text := range s.Statements {
		at, statement := rule.Path("statements").Index(i), Statement(text)
		if statement == "" {
			check.On(at).Refuse("is empty. Write a statement, or remove it.")
		} else if holdsSeveral(statement) {
			check.On(at).Refuse("holds more than one statement, and if a later one failed, the first would run twice. Give each its own entry.")
		} else if other := first[statement]; other != "" {
			check.On(at, other).Refuse("is the same as %s, and a statement runs only once. To run it again, add a comment to it.", rule.Public(other))
		}
		s.Statements[i], first[statement], size = statement, at, size+len(statement)
	}
	if size > MaxRenderedBytes {
		check.OnKey("statements").Refuse("come to %d KiB, and the limit is 900 KiB. Remove some that have run, or load bulk data from a bucket.", (size+1023)>>10)
	}
}
