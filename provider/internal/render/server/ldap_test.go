package server_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

func TestAnLDAPDirectoryIsInTheMergedConfiguration(t *testing.T) {
	loopback.Slow(t)
	const file = `<clickhouse><ldap_servers><office><host>10.0.0.1</host></office></ldap_servers>
		<user_directories><ldap><server>office</server></ldap></user_directories></clickhouse>`
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		for _, c := range []struct{ name, inputs, order string }{
			{"ldap", `{}`, "users_xml local_directory ldap"},
			{"ldap", `{replicateSqlUsers: true}`, "users_xml replicated local_directory ldap"},
			{"00-first", `{replicateSqlUsers: true}`, "users_xml ldap replicated local_directory"},
		} {
			n.Up(`{keeper: {enabled: true, replicas: 1, version: "25.8.2"}}`, c.inputs, fmt.Sprintf(`{files: {config.d/%s.xml: %q}}`, c.name, file))
			assert.Contains(t, harness.Matches(`(?s)<user_directories>(.*)</user_directories>`, n.MergedConfiguration())[0], "<server>office</server>")
			assert.Equal(t, c.order, n.Query("SELECT arrayStringConcat(groupArray(type), ' ') FROM system.user_directories WHERE name != 'pulumi'"))
		}
		n.Passes("analytics-preflight")
	})
}
