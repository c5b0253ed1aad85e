package spec

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/sqltext"
)

// The files are kept in Pulumi's state, which is written again and again during an update.
const (
	maxFolderBytes = 2 << 20
	maxFolderFiles = 5000
)

// SchemaFile is one file of a ClickHouseSchema's directory. Its lines end in \n.
type SchemaFile struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// SplitFileName returns the number that a migration's name starts with, with no zeros in front, and the rest. The number is empty if there is none.
func SplitFileName(name string) (number, title string) {
	title = strings.TrimLeft(name, "0123456789")
	if number = name[:len(name)-len(title)]; number != "" {
		number = cmp.Or(strings.TrimLeft(number, "0"), "0")
	}
	return number, title
}

// CompareFileNames orders migrations by their numbers, which may have any length.
func CompareFileNames(a, b string) int {
	a, _ = SplitFileName(a)
	b, _ = SplitFileName(b)
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func readSchemaFolder(folder string, r rule.Rule) (files []SchemaFile) {
	for _, name := range listSchemaFolder(folder, r) {
		raw, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			r.Refuse("%s cannot be read: %s. Let the user who runs Pulumi read it.", name, causeOf(err))
			continue
		}
		decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
		text := lineEnds.Replace(string(decoded))
		if err != nil || !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
			r.Refuse("%s is not text in UTF-8. Save it as UTF-8.", name)
		} else if _, problem := sqltext.Migration(text); problem != nil {
			r.Refuse("%s, %s", name, rule.Public(problem.Error()))
		}
		files = append(files, SchemaFile{name, text})
	}
	return files
}

// listSchemaFolder returns the names of the files to run, in order. It opens none, so a folder that is too large is refused at once.
func listSchemaFolder(folder string, r rule.Rule) (names []string) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		r.Refuse("%q cannot be read as a folder: %s. Give the path of one, relative to the program's folder.", folder, causeOf(err))
		return nil
	}
	size, isRefused := int64(0), false
	refuse := func(format string, args ...any) {
		r.Refuse(format, args...)
		isRefused = true
	}
	for _, entry := range entries {
		name, lower := entry.Name(), strings.ToLower(entry.Name())
		number, _ := SplitFileName(name)
		isSQL := strings.HasSuffix(lower, ".sql")
		// An editor's files, notes and Down files are no migrations.
		if name[0] == '.' || strings.HasSuffix(name, "~") || strings.HasSuffix(lower, ".md") || strings.HasSuffix(lower, ".down.sql") || !isSQL && number == "" {
			continue
		}
		switch info, err := os.Stat(filepath.Join(folder, name)); {
		case err != nil:
			refuse("%s cannot be read: %s. Fix it, or remove it.", name, causeOf(err))
		case !isSQL || !info.Mode().IsRegular():
			refuse("%s is numbered like a migration, but is no .sql file, so it cannot run. Write it as one, or move it out of the folder.", name)
		case number == "":
			refuse("%s does not start with a number, so its turn is not known. Name it as in 0001_tables.sql, or move it out of the folder.", name)
		case strings.HasSuffix(lower, "_down.sql"), strings.HasSuffix(lower, "-down.sql"):
			refuse("%s may undo a migration. If it does, end its name in .down.sql, so that it is left out. If not, end its name in another word.", name)
		default:
			names, size = append(names, name), size+info.Size()
		}
		if isRefused {
			return nil
		}
	}
	slices.SortStableFunc(names, CompareFileNames)
	for i := 1; i < len(names) && !isRefused; i++ {
		if CompareFileNames(names[i-1], names[i]) == 0 {
			refuse("%s and %s have the same number. Give the one that has not run a number after all others.", names[i-1], names[i])
		}
	}
	switch {
	case isRefused:
	case len(names) == 0:
		refuse("%q has no migrations. Name the folder that holds the numbered .sql files itself.", folder)
	case size > maxFolderBytes || len(names) > maxFolderFiles:
		refuse("comes to %d KiB in %d files, and the limits are 2,048 KiB and 5,000 files. Remove the oldest files that have run, or load bulk data from a bucket.",
			(size+1023)>>10, len(names))
	default:
		return names
	}
	return nil
}

// causeOf leaves out the path, which may be secret.
func causeOf(err error) rule.Public {
	if failed, hasPath := errors.AsType[*fs.PathError](err); hasPath {
		err = failed.Err
	}
	return rule.Public(err.Error())
}
