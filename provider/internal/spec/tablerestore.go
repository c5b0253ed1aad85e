package spec

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// TableRestore is the inputs of ClickHouseRestore.
type TableRestore struct {
	Attached
	Backup string   `pulumi:"backup,optional"`
	URL    string   `pulumi:"url,optional"`
	Tables []string `pulumi:"tables"`
	Into   string   `pulumi:"into,optional"`
}

// Annotate declares descriptions and defaults.
func (r *TableRestore) Annotate(a infer.Annotator) {
	r.Attached.Annotate(a)
	a.Describe(&r.Backup, backupChoice)
	a.SetDefault(&r.Backup, LatestBackup)
	a.Describe(&r.URL, "To restore from another cluster's backups, that cluster's output `status.storage.backupUrl`. "+
		"This cluster's credentials for the store must be able to read it. Default: this cluster's own backups.")
	a.Describe(&r.Tables, "The tables to restore, each as `database.table`. `database.*` means all tables of that database that store rows.")
	a.Describe(&r.Into, "The name of a new database to restore the tables into. This resource creates it. "+
		"Default: each table is restored under its original name, which must not be in use.")
}

// SplitTablePattern is SplitTableName, but also takes database.*, for which table is empty.
func SplitTablePattern(text string) (database, table string) {
	if head, isAll := strings.CutSuffix(text, ".*"); isAll {
		database, _ = SplitTableName(head + ".x")
		return database, ""
	}
	return SplitTableName(text)
}

// A URL is put into SQL, where ClickHouse would take some characters for a pattern.
var backupsURL = regexp.MustCompile(`^https?://[\w.:\[\]-]+(/[\w.=+-]+)+$`)

// CheckAndFill applies the rules. It also changes the inputs: it brings them into canonical form, and fills in what is derived from them.
func (r *TableRestore) CheckAndFill(check *rule.Check) {
	r.Timeout.checkTimeout(check)
	r.Backup = checkedBackup(check, "backup", r.Backup)
	// The value stays out of the messages, as an address may hold a login.
	switch r.URL = strings.TrimRight(strings.TrimSpace(r.URL), "/"); {
	case !check.Given.Has("url"):
	case !backupsURL.MatchString(r.URL) || strings.Contains(r.URL, ".."):
		check.On("url").Refuse("is not the address of a cluster's backups. Copy that cluster's status.storage.backupUrl, which starts with https:// or http://.")
	case backupName.MatchString(path.Base(r.URL)):
		check.On("url").Refuse("ends in the name of one backup. Move that to backup.")
	}
	if len(r.Tables) == 0 {
		check.On("tables").Refuse("is empty. Name a table, as in events.orders, or all of a database, as in events.*.")
	}
	for i := range r.Tables {
		r.Tables[i] = strings.TrimSpace(r.Tables[i])
		if database, _ := SplitTablePattern(r.Tables[i]); database == "" || slices.Contains(NotUserDatabases, database) {
			check.On(rule.Path("tables").Index(i)).Refuse("%q is not one of your tables. Give each its own entry, as database.table or database.*, "+
				"with backticks around a name that has a dot or a space.", r.Tables[i])
		}
	}
	if check.Given.Has("into") {
		checkDatabaseName(check, "into", r.Into)
		if slices.Contains(NotUserDatabases, r.Into) || IsOwnDatabase(r.Into) {
			check.On("into").Refuse("%q belongs to ClickHouse or to this package. Choose a new name.", r.Into)
		}
	}
}
