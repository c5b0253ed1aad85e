package userpreflight_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

// Only a server reads this constraint, and that prefix.
const demanding = `{users: [{name: own, grants: [GRANT ALL ON *.*]}], serverSettings: {custom_settings_prefixes: custom_}, profiles: {small: {max_threads: 3, custom_a: "'a'"}},
	files: {users.d/a.xml: "<clickhouse><profiles><small><constraints><max_threads><changeable_in_readonly/></max_threads></constraints></small></profiles></clickhouse>"}}`

func TestJob_AUserIsTriedBesideTheServersOwn(t *testing.T) {
	loopback.Engines(t, func(t *testing.T, n *loopback.Network) {
		refused := map[string]string{`{name: own}`: "the cluster declares this user itself", `{profile: large}`: "not one of the cluster's profiles"}
		if n.Version == loopback.Newest { // which is no server, and reads no constraints
			n.Up(`{users: [{name: own, grants: [GRANT ALL ON *.*]}], profiles: {small: {max_threads: 3}}}`)
		} else {
			n.Up(demanding)
		}
		for inputs, reason := range refused {
			n.Attached("ClickHouseUser", "app", inputs)
			n.Fails("app-preflight", reason)
		}
		n.Attached("ClickHouseUser", "app", `{profile: small, grants: ["GRANT SELECT ON default.*"], rowFilters: {default.orders: id > 0}}`)
		n.BreakEachCheck("app-preflight", nil)
		assert.Empty(t, n.Unbroken("app-preflight"))
	})
}

func TestAPausedClusterHasItsUsersTriedToo(t *testing.T) {
	loopback.Servers(t, func(_ *testing.T, n *loopback.Network) {
		n.Cluster()
		n.Deliver()
		n.Attached("ClickHouseUser", "app", `{grants: ["GRANT SELEKT ON *.*"]}`)
		n.Fails("app-preflight", "refuses the grants or settings.*Syntax error")

		n.Attached("ClickHouseUser", "app", `{}`)
		n.Passes("app-precheck")
		n.Passes("app-preflight")
	})
}

func TestAUserMayNotHideOneThatSQLHasMade(t *testing.T) {
	loopback.Servers(t, func(_ *testing.T, n *loopback.Network) {
		n.Up()
		n.Query("CREATE USER app IDENTIFIED BY 'made by hand'")
		n.Attached("ClickHouseUser", "app", `{}`)
		n.Fails("app-precheck", "was made by SQL")
		n.Query("DROP USER app")
		n.Passes("app-precheck")
	})
}
