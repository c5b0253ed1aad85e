package spec

import (
	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/sqltext"
)

// MaxRenderedBytes leaves room in a ConfigMap or Secret, which holds 1 MiB.
const MaxRenderedBytes = 900 << 10

// Schema is the inputs of ClickHouseSchema.
type Schema struct {
	Attached
	Database   string   `pulumi:"database,optional"`
	Directory  string   `pulumi:"directory,optional"`
	Statements []string `pulumi:"statements,optional"`

	files []SchemaFile
}

// Annotate declares descriptions and defaults.
func (s *Schema) Annotate(a infer.Annotator) {
	s.Attached.Annotate(a)
	a.Describe(&s.Database, "The database that the statements run in, unless they say `USE`. It must exist.")
	a.SetDefault(&s.Database, DefaultDatabase)
	a.Describe(&s.Directory, "A folder of numbered `.sql` migrations, relative to the Pulumi program. "+
		"They can be plain SQL, or in the format of golang-migrate, goose or dbmate. The Up part of each file runs once, in numeric order. "+
		"Give either this or `statements`.")
	a.Describe(&s.Statements, "SQL statements, one per entry. Each runs once in `database`. A statement is identified by its text, so an edited one runs again. "+
		"Give either this or `directory`.")
}

// Files are those of the directory, in the order in which they run. CheckAndFill reads them.
func (s *Schema) Files() []SchemaFile { return s.files }

// CheckAndFill applies the rules. It also changes the inputs: it brings them into canonical form, and fills in what is derived from them.
func (s *Schema) CheckAndFill(check *rule.Check) {
	s.Timeout.checkTimeout(check)
	checkDatabaseName(check, "database", s.Database)
	switch hasDirectory, hasStatements := check.Given.Has("directory"), check.Given.Has("statements"); {
	case hasDirectory && hasStatements:
		check.On("directory", "statements").Refuse("cannot go together with statements. Move those into its first file, where they do not run again.")
	case hasDirectory && !check.Unknown.Touches("directory"):
		s.files = readSchemaFolder(s.Directory, check.On("directory"))
	case hasStatements:
		s.checkStatements(check)
	case !hasDirectory:
		check.OnKey("directory").Refuse("is required, unless there are statements. Add one of the two.")
	}
}

func (s *Schema) checkStatements(check *rule.Check) {
	first, size := map[string]rule.Path{}, 0
	for i, text := range s.Statements {
		at, entry := rule.Path("statements").Index(i), Statement(text)
		found, problem := sqltext.Split(entry)
		switch other := first[entry]; {
		case entry == "":
			check.On(at).Refuse("is empty. Write a statement, or remove it.")
		case problem != nil:
			check.On(at).Refuse("%s", rule.Public(problem.Error()))
		case len(found) > 1:
			check.On(at).Refuse("holds more than one statement. Give each its own entry, or put them in a file and name its folder in directory.")
		case sqltext.HasDownMark(entry):
			check.On(at).Refuse("starts the Down part of a migration, which would undo it. Remove that part and its mark, or name the folder of such files in directory.")
		case other != "" && len(found) == 1 && !sqltext.EffectOf(found[0].SQL).IsForSession():
			check.On(at, other).Refuse("is the same as %s, and a statement runs only once. To run it again, add a comment to it.", rule.Public(other))
		}
		s.Statements[i], first[entry], size = entry, at, size+len(entry)
	}
	if size > MaxRenderedBytes {
		check.OnKey("statements").Refuse("come to %d KiB, and the limit is 900 KiB. Remove some that have run, or load bulk data from a bucket.", (size+1023)>>10)
	}
}
