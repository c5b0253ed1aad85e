package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

const (
	everyRow = "1"
	noRow    = "0"
)

// filters is the row filters that one host enforces. A filter declared in a file is a permissive policy, so any permissive policy made by
// SQL would add rows to it. Each filter therefore has a twin: a restrictive policy with the same condition, which only SQL can create.
type filters struct {
	catalog.Filtering
	// declared has each user's filters. A table with no name is the filter of its whole database.
	declared map[string]map[catalog.Table]string
	twins    map[string]map[catalog.Table]bool
	engines  map[catalog.Table]string
}

func filtersOf(found catalog.Filtering) filters {
	f := filters{found, map[string]map[catalog.Table]string{}, map[string]map[catalog.Table]bool{}, map[catalog.Table]string{}}
	for _, p := range found.Policies {
		switch user, isTwin := strings.CutPrefix(p.ShortName, twinPrefix); {
		case p.Storage == catalog.DeclaredStorage:
			put(f.declared, p.ShortName, p.Table, p.Filter)
		case p.Storage == server.OwnDirectory && isTwin:
			put(f.twins, user, p.Table, true)
		}
	}
	for _, object := range found.Objects {
		f.engines[object.Table] = object.Engine
	}
	return f
}

const twinPrefix = spec.OwnPrefix + "filter_"

func put[T any](into map[string]map[catalog.Table]T, user string, table catalog.Table, value T) {
	if into[user] == nil {
		into[user] = map[catalog.Table]T{}
	}
	into[user][table] = value
}

// limits returns the condition for each table that a user may not see all of. A table that is listed need not exist yet.
func (f filters) limits(user string) map[catalog.Table]string {
	declared, limits := f.declared[user], map[catalog.Table]string{}
	isClosed := func(table catalog.Table) bool { return declared[catalog.Table{Database: table.Database}] == noRow }
	for _, object := range f.Objects {
		if isClosed(object.Table) {
			limits[object.Table] = noRow
		}
	}
	for table, filter := range declared {
		if table.Name != "" && isClosed(table) {
			limits[table] = filter
		}
	}
	maps.DeleteFunc(limits, func(_ catalog.Table, filter string) bool { return filter == everyRow })
	return limits
}

func sortedTables[T any](values map[catalog.Table]T) []catalog.Table {
	return slices.SortedFunc(maps.Keys(values), func(a, b catalog.Table) int { return strings.Compare(a.String(), b.String()) })
}

func quotedTable(t catalog.Table) string {
	return live.Identifier(t.Database) + "." + live.Identifier(t.Name)
}

// RestrictFilters returns the statements that give each filter of one host its twin, and that drop the twins of filters that are gone.
// only is one user, or empty for all.
func RestrictFilters(found catalog.Filtering, only string) (statements []string) {
	f := filtersOf(found)
	if only != "" {
		f.declared, f.twins = map[string]map[catalog.Table]string{only: f.declared[only]}, map[string]map[catalog.Table]bool{only: f.twins[only]}
	}
	for _, user := range slices.Sorted(maps.Keys(f.declared)) {
		limits, byFilter := f.limits(user), map[string][]string{}
		for _, table := range sortedTables(limits) {
			byFilter[limits[table]] = append(byFilter[limits[table]], quotedTable(table))
			delete(f.twins[user], table)
		}
		for _, filter := range slices.Sorted(maps.Keys(byFilter)) {
			statements = append(statements, fmt.Sprintf("CREATE ROW POLICY OR REPLACE %s ON %s IN %s USING (%s\n) AS RESTRICTIVE TO %s",
				live.Identifier(twinPrefix+user), strings.Join(byFilter[filter], ", "), server.OwnDirectory, filter, live.Identifier(user)))
		}
	}
	for _, user := range slices.Sorted(maps.Keys(f.twins)) {
		for _, table := range sortedTables(f.twins[user]) {
			statements = append(statements, fmt.Sprintf("DROP ROW POLICY IF EXISTS %s ON %s FROM %s", live.Identifier(twinPrefix+user), quotedTable(table), server.OwnDirectory))
		}
	}
	if statements == nil {
		return nil
	}
	// A policy that was created in a named user directory is enforced only after this reload.
	return append(statements, "SYSTEM RELOAD USERS")
}

// identities lists a user, and every role that it has through any other.
func (f filters) identities(user string) []string {
	all := []string{user}
	for i := 0; i < len(all); i++ {
		for _, role := range f.Roles[all[i]] {
			if !slices.Contains(all, role) {
				all = append(all, role)
			}
		}
	}
	return all
}

// may says whether one of some identities has a privilege on a table. For each, the narrowest grant or revoke decides.
func (f filters) may(identities []string, privilege string, table catalog.Table) bool {
	matches := func(pattern, name string) bool {
		prefix, isPrefix := strings.CutSuffix(pattern, "*")
		return pattern == "" || pattern == name || isPrefix && strings.HasPrefix(name, prefix)
	}
	return slices.ContainsFunc(identities, func(identity string) bool {
		isGranted, narrowest := false, -1
		for _, g := range f.Grants {
			applies := g.Grantee == identity && (g.Privilege == privilege || g.Privilege == "ALL") && matches(g.Database, table.Database) && matches(g.Name, table.Name)
			if length := len(g.Database) + len(g.Name); applies && (length > narrowest || length == narrowest && g.IsRevoke) {
				isGranted, narrowest = !g.IsRevoke, length
			}
		}
		return isGranted
	})
}

// ClickHouse applies no policy to these engines in a JOIN, or in a function such as dictGet.
var lookUpEngines = []string{"Dictionary", "EmbeddedRocksDB", "KeeperMap", "Redis"}

// FilterFaults says where one of some users could see a row that its filters hide. Its warnings are about filters for tables that do not exist.
func FilterFaults(found catalog.Filtering, users []string) (faults, warnings []string) {
	f := filtersOf(found)
	hasTables := map[string]bool{}
	for _, object := range f.Objects {
		hasTables[object.Database] = true
	}
	for _, user := range users {
		limits, identities := f.limits(user), f.identities(user)
		opened := f.openedBySQL(identities)
		// A restrictive twin is made only for a table that exists or is listed. So a permissive policy on a whole database would expose the
		// next table that is created there.
		for _, database := range sortedTables(opened) {
			if database.Name == "" && f.declared[user][database] == noRow {
				faults = append(faults, fmt.Sprintf("the row policy %s would show %s every row of the next table or view that is made in %s. "+
					"Take the user and its roles out of that policy, as with TO ALL EXCEPT %[2]s.", opened[database], user, database.Database))
			}
		}
		for _, table := range sortedTables(limits) {
			engine, opener := f.engines[table], opened[table]
			switch {
			case engine == "" && hasTables[table.Database]:
				warnings = append(warnings, fmt.Sprintf("The row filter of %s is on %s, and there is no such table: correct its name in rowFilters, unless the table is still to come.", user, table))
			// Unless it is listed, a Distributed table shows what its local tables show.
			case engine == "Distributed" && f.declared[user][table] == "":
			case engine == "Distributed":
				faults = append(faults, fmt.Sprintf(`ClickHouse ignores the filter of %s on the Distributed table %s. `+
					`Put it on the local table instead, where it holds through the Distributed one too.`, user, table))
			case engine == "Join" || engine == "Set":
				faults = append(faults, fmt.Sprintf(`%s can look rows up in %s, as joinGet and IN take no filter and no grant for the engine %s. `+
					`If it may see them all, give that table the filter "1". Otherwise use a dictionary in its place.`, user, table, engine))
			case slices.Contains(lookUpEngines, engine) && (f.may(identities, "SELECT", table) || f.may(identities, "dictGet", table)):
				faults = append(faults, fmt.Sprintf(`%s can look rows up in %s, and ClickHouse applies no filter to the engine %s there. `+
					`Add "REVOKE SELECT, dictGet ON %[2]s" to the grants that allow it, or give that table the filter "1".`, user, table, engine))
			case opener != "" && !f.twins[user][table] && f.may(identities, "SELECT", table):
				faults = append(faults, fmt.Sprintf("the row policy %s shows %s rows of %s that its filters hide. "+
					"Give the cluster's reconcileId a new value, which closes that table, or take the user out of that policy.", opener, user, table))
			}
		}
	}
	return faults, warnings
}

// openedBySQL names, for each table or database, a permissive policy made by SQL that applies to one of some identities.
func (f filters) openedBySQL(identities []string) map[catalog.Table]string {
	opened := map[catalog.Table]string{}
	for _, p := range f.Policies {
		isNamed := slices.ContainsFunc(identities, func(identity string) bool { return slices.Contains(p.Grantees, identity) })
		if p.Storage != catalog.DeclaredStorage && !p.IsRestrictive && p.Filter != "" && isNamed != p.IsForAll {
			opened[p.Table] = p.ShortName
		}
	}
	return opened
}

// NewlyHidden returns a refusal that lists the tables which a user reads now, and which its filters would hide because they close the whole
// database. listed are the tables that those filters name.
func NewlyHidden(found catalog.Filtering, user string, listed []catalog.Table) string {
	f := filtersOf(found)
	closes := map[string]bool{}
	for table := range f.declared[user] {
		_, isClosed := f.declared[user][catalog.Table{Database: table.Database}]
		closes[table.Database] = !isClosed && slices.ContainsFunc(listed, func(t catalog.Table) bool { return t.Database == table.Database })
	}
	var lines []string
	for _, object := range f.Objects {
		_, hadFilter := f.declared[user][object.Table]
		if closes[object.Database] && !hadFilter && !slices.Contains(listed, object.Table) && !strings.HasPrefix(object.Name, ".inner") && object.Engine != "Distributed" &&
			f.may(f.identities(user), "SELECT", object.Table) {
			lines = append(lines, fmt.Sprintf("\n    %q: \"1\"", quotedTable(object.Table)))
		}
	}
	if lines == nil {
		return ""
	}
	return fmt.Sprintf("rowFilters: a filter now hides every row of the other tables and views of its database, and %s reads some. "+
		`Add these lines to its rowFilters, with "1" to show all rows or "0" to show none:%s`, user, strings.Join(lines, ""))
}
