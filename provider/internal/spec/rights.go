package spec

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// Rights is what a user may do, and which rows it sees.
type Rights struct {
	Grants     []string          `pulumi:"grants,optional"`
	Roles      []string          `pulumi:"roles,optional"`
	RowFilters map[string]string `pulumi:"rowFilters,optional"`
}

// Annotate declares descriptions.
func (r *Rights) Annotate(a infer.Annotator) {
	a.Describe(&r.Grants, "`GRANT` or `REVOKE` statements without the `TO` or `FROM` clause, such as `GRANT SELECT ON events.*`. A user needs this or `roles`. "+
		"An empty list grants nothing.")
	a.Describe(&r.Roles, "The user's roles, as names from the cluster's `roles`. The user gets their privileges as well as its own `grants`.")
	a.Describe(&r.RowFilters, "Row-level security. Each key is a `database.table`, and its value is the SQL condition that a row must meet for the user to see it. "+
		"All other tables and views of that database then show the user no rows. To show all rows of one, give it the filter `\"1\"`.")
}

// AccessRole is a named set of rights.
type AccessRole struct {
	Grants []string `pulumi:"grants,optional"`
}

// Annotate declares descriptions.
func (r *AccessRole) Annotate(a infer.Annotator) {
	a.Describe(r, "A named set of privileges that several users can share.")
	a.Describe(&r.Grants, "`GRANT` or `REVOKE` statements without the `TO` or `FROM` clause, such as `GRANT SELECT ON events.*`. Default: none.")
}

func (r *Rights) check(check *rule.Check, path rule.Path) {
	checkGrants(check, path.Key("grants"), r.Grants)
	for i, role := range r.Roles {
		checkAccessName(check.On(path.Key("roles").Index(i)), role)
	}
	seen := map[[2]string]bool{}
	for _, key := range slices.Sorted(maps.Keys(r.RowFilters)) {
		at := path.Key("rowFilters").Key(key)
		database, table := SplitTableName(key)
		switch name := [2]string{database, table}; {
		case table == "":
			check.OnKey(at).Refuse("does not name one table. Write database.table with no wildcard, and put backticks around a name that has a dot or a space.")
		case seen[name]:
			check.OnKey(at).Refuse("names a table that has a filter already. Join the two with AND or OR.")
		default:
			seen[name] = true
		}
		r.RowFilters[key] = strings.TrimSpace(Statement(plainLines(r.RowFilters[key])))
		checkXMLText(check, at, r.RowFilters[key])
		if r.RowFilters[key] == "" {
			check.On(at).Refuse("is empty, and ClickHouse would show every row. Write a condition, or 0 for no rows.")
		}
	}
}

// requireRights refuses a user whom ClickHouse would give every right on all data.
func (a *Account) requireRights(check *rule.Check) {
	if a.Path == "admin" || check.Given.Has(a.Path.Key("grants")) || check.Given.Has(a.Path.Key("roles")) {
		return
	}
	// Without the REVOKE, the user could make a dictionary that fetches any URL.
	const remedy = "is required, unless the user has roles. For one database, add\n" +
		`    grants: ["GRANT ALL ON %[1]s.*", "REVOKE CREATE DICTIONARY ON %[1]s.*"]` + "\n  For all data, add\n" + `    grants: ["GRANT ALL ON *.*"]`
	database := a.Database
	if strings.Contains(database, "-") {
		database = "`" + database + "`"
	}
	check.OnKey(a.Path.Key("grants"), a.Path.Key("database")).Refuse(remedy, database)
}

// NamedRoles are the roles that a user gets, from roles and from grants.
func (r *Rights) NamedRoles() []string {
	roles := slices.Clone(r.Roles)
	for _, grant := range r.Grants {
		roles = append(roles, grantedRoles(grant)...)
	}
	return roles
}

// IsPlainLine says whether text is one line that XML can hold, and in which ClickHouse finds no reference to another setting.
func IsPlainLine(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl) && !strings.Contains(text, "${")
}

// plainLines drops a byte-order mark, and ends each line with a line feed. In SQL, a comment runs on past a carriage return.
func plainLines(text string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\uFEFF"))
}

const namePart = "(`[^`\\\\\\pC]+`|\"[^\"\\\\\\pC]+\"|[\\pL\\pN_$-]+)"

var tableName = regexp.MustCompile(`^\s*` + namePart + `\.` + namePart + `\s*$`)

// SplitTableName takes the quotes off both parts of database.table. They are empty if the text has another form.
func SplitTableName(text string) (database, table string) {
	match := tableName.FindStringSubmatch(text)
	if match == nil {
		return "", ""
	}
	return unquoted(match[1]), unquoted(match[2])
}

func unquoted(name string) string {
	if len(name) > 2 && strings.ContainsRune("`\"'", rune(name[0])) {
		return name[1 : len(name)-1]
	}
	return name
}

func checkGrants(check *rule.Check, path rule.Path, grants []string) {
	for i, grant := range grants {
		grants[i] = Statement(grant)
		checkXMLText(check, path.Index(i), grant)
		if words := strings.Fields(strings.ToUpper(grant)); len(words) < 2 || !slices.Contains([]string{"GRANT", "REVOKE"}, words[0]) {
			check.On(path.Index(i)).Refuse(`%q is not a grant. Write a whole statement with no TO, as in "GRANT SELECT ON events.*".`, grant)
		}
	}
}

var (
	roleGrant = regexp.MustCompile(`(?is)^GRANT\s+(.+?)(\s+WITH\s+ADMIN\s+OPTION)?$`)
	onKeyword = regexp.MustCompile(`(?i)[\s)]ON\b`)
)

// grantedRoles returns the names in a statement that grants roles, which is one with no ON.
func grantedRoles(grant string) (roles []string) {
	if match := roleGrant.FindStringSubmatch(grant); match != nil && !onKeyword.MatchString(grant) {
		for name := range strings.SplitSeq(match[1], ",") {
			roles = append(roles, unquoted(strings.TrimSpace(name)))
		}
	}
	return roles
}

func (c *Cluster) checkRoles(check *rule.Check, inFiles map[string][]string) {
	declared := slices.Sorted(maps.Keys(c.Roles))
	known, sources := slices.Concat(declared, inFiles["roles"], []string{EnginesRole}), []rule.Path{"roles", "files", overriddenFiles}
	// Some versions skip such a grant in silence, and the others do not start.
	requireRoles := func(path rule.Path, grants []string) {
		for i, grant := range grants {
			for _, role := range grantedRoles(grant) {
				if !slices.Contains(known, role) {
					check.On(path.Index(i), sources...).Refuse("grants nothing, as %q is not in roles. Add it there.", role)
				}
			}
		}
	}
	for _, name := range declared {
		at := rule.Path("roles").Key(name)
		checkAccessName(check.OnKey(at), name)
		checkGrants(check, at.Key("grants"), c.Roles[name].Grants)
		requireRoles(at.Key("grants"), c.Roles[name].Grants)
		if slices.Contains(inFiles["roles"], name) {
			check.OnKey(at, "files", overriddenFiles).Refuse("is also declared in files, and the two would be merged. Keep one of them.")
		}
	}
	for _, a := range c.accounts {
		requireRoles(a.Path.Key("grants"), a.Grants)
		for i, role := range a.Roles {
			if !slices.Contains(known, role) {
				check.On(a.Path.Key("roles").Index(i), sources...).Refuse("%q is not in roles. Add it there, or take it off this list.", role)
			}
		}
	}
}

// FilteredUsers returns the users that have rowFilters. A preview knows them even if it does not know the filters.
func (c *Cluster) FilteredUsers() (users []string, reads []rule.Path) {
	for _, a := range c.accounts {
		if a.HasRowFilters {
			users, reads = append(users, a.Name), append(reads, a.Reads("rowFilters")...)
		}
	}
	return users, reads
}
