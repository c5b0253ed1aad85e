// Package backupsql has the queries that read backups in the bucket. The Jobs and the plugin both run them.
//
// A query takes the parameters url, name and base. Inside one, @other-name stands for the text of other-name.sql.
package backupsql

import (
	"embed"
	"io/fs"
	"regexp"
)

//go:embed *.sql
var files embed.FS

var inclusion = regexp.MustCompile(`\B@[a-z-]+`)

// Text returns a query by the name of its file. It looks in the given folders first.
func Text(name string, folders ...fs.FS) string {
	for _, folder := range append(folders, files) {
		if text, err := fs.ReadFile(folder, name); err == nil {
			return inclusion.ReplaceAllStringFunc(string(text), func(word string) string { return Text(word[1:]+".sql", folders...) })
		}
	}
	panic("there is no " + name) // the files are embedded, and a test builds every query
}
