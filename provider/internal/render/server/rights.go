package server

import (
	"maps"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

const rightsFile = spec.UsersFolder + "pulumi-rights.xml"

// grantsOf returns a user's statements, or nil for ClickHouse's default, which is every right.
func grantsOf(a *spec.Account) []string {
	grants := slices.Clone(a.Grants)
	for _, role := range a.Roles {
		grants = append(grants, "GRANT `"+role+"`")
	}
	if len(grants) == 0 && (a.Grants != nil || a.Roles != nil) {
		// USAGE is a grant that allows nothing.
		return []string{"GRANT USAGE ON *.*"}
	}
	return grants
}

// addRolesAndFilters adds the file for what the installation has no section for. It reaches a server in one ConfigMap with the users.
func addRolesAndFilters(config Config, c *spec.Cluster) {
	isNeeded := false
	text := XMLFile(func(root *etree.Element) {
		for _, name := range slices.Sorted(maps.Keys(c.Roles)) {
			role := ElementAt(root, "roles/"+name)
			for _, grant := range c.Roles[name].Grants {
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

// addRowFilters names databases and tables in attributes, as an element's own name cannot hold every character.
func addRowFilters(root *etree.Element, a *spec.Account) {
	for _, key := range slices.Sorted(maps.Keys(a.RowFilters)) {
		databaseName, tableName := spec.SplitTableName(key)
		database := ElementAt(root, "users/"+a.Name+"/databases").CreateElement("database")
		database.CreateAttr("name", databaseName)
		table := database.CreateElement("table")
		table.CreateAttr("name", tableName)
		table.CreateElement("filter").SetText(literal(root, "profiles", a.RowFilters[key]))
	}
}
