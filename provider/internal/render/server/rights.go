package server

import (
	"maps"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

const rightsFile = spec.UsersFolder + "pulumi-rights.xml"

// EnginesFile defines spec.EnginesRole.
const EnginesFile = spec.UsersFolder + "pulumi-engines.xml"

// OwnDirectory is the user directory for the row policies that this package makes by SQL. Each host has its own, and no backup holds it.
const OwnDirectory = "pulumi"

// withEngines adds the rights to table engines that follow from some grants.
func withEngines(grants []string, v spec.Version) []string {
	return slices.Concat(grants, spec.EngineRightsOf(grants).Statements(v))
}

// grantsOf returns a user's statements. Without any, ClickHouse would give it every right.
func grantsOf(a *spec.Account, v spec.Version) []string {
	grants := withEngines(a.Grants, v)
	for _, role := range a.Roles {
		grants = append(grants, "GRANT `"+role+"`")
	}
	if len(grants) == 0 {
		// USAGE is a grant that allows nothing.
		return []string{"GRANT USAGE ON *.*"}
	}
	if len(a.RowFilters) > 0 {
		// GRANT ALL on a database includes these, with which the user could lift its own filters.
		grants = append(grants, "REVOKE CREATE ROW POLICY, ALTER ROW POLICY, DROP ROW POLICY ON *.*")
	}
	return grants
}

// addEngines defines the role in every cluster, so that a user may have it whatever the layout is.
func addEngines(config Config, c *spec.Cluster) {
	config.Files[EnginesFile] = XMLFile(func(root *etree.Element) {
		if role := ElementAt(root, "roles/"+spec.EnginesRole); c.GrantsEngines() {
			ElementAt(role, "grants/query").SetText("GRANT " + spec.OnEngines(c.RoleEngines()))
		}
	})
	if c.GrantsEngines() {
		config.Settings[spec.RequireEngineGrants] = "true"
	}
}

// addRolesAndFilters adds a file with the roles and the row filters, for which the installation has no section. The file is in the same
// ConfigMap as the users, so both reach a server together.
func addRolesAndFilters(config Config, c *spec.Cluster) {
	isNeeded := false
	text := XMLFile(func(root *etree.Element) {
		for _, name := range slices.Sorted(maps.Keys(c.Roles)) {
			role := ElementAt(root, "roles/"+name)
			for _, grant := range withEngines(c.Roles[name].Grants, c.Version) {
				ElementAt(role, "grants").CreateElement("query").SetText(literal(root, "profiles", grant))
			}
		}
		for _, a := range slices.SortedFunc(slices.Values(c.Accounts()), func(a, b *spec.Account) int { return strings.Compare(a.Name, b.Name) }) {
			addRowFilters(root, a)
		}
		isNeeded = len(root.Child) > 0
	})
	if isNeeded {
		config.Files[rightsFile] = text
	}
}

// addRowFilters adds a user's row filters. Each database that has a filter also gets a database-wide filter that hides every row,
// and ClickHouse joins a table's own filter to that with OR. So a view or a copy of the table shows nothing until rowFilters lists
// it, even if it is created later.
func addRowFilters(root *etree.Element, a *spec.Account) {
	// Names go in attributes, as an element's own name cannot hold every character.
	add := func(databaseName, tableName, filter string) {
		database := ElementAt(root, "users/"+a.Name+"/databases").CreateElement("database")
		database.CreateAttr("name", databaseName)
		table := database.CreateElement("table")
		table.CreateAttr("name", tableName)
		table.CreateElement("filter").SetText(literal(root, "profiles", filter))
	}
	isClosed := map[string]bool{}
	for _, key := range slices.Sorted(maps.Keys(a.RowFilters)) {
		database, table := spec.SplitTableName(key)
		if !isClosed[database] {
			isClosed[database] = true
			add(database, "", "0")
		}
		add(database, table, a.RowFilters[key])
	}
}
