package spec_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

// Each input has no effect and gets a warning. Following that warning ends it.
func TestAnInputWithNoEffectNamesTheRightPlace(t *testing.T) {
	const limits, dictionary = `<clickhouse><profiles><a/></profiles></clickhouse>`, `files: {config.d/d.xml: <clickhouse><dictionary/></clickhouse>}`
	const alibaba = `bucket: acme, endpoint: oss-eu-central-1.aliyuncs.com, auth: {secretRef: {name: k}}`
	const login = `secretRefs: {password: {name: a, key: b}}`
	for _, c := range []struct{ kind, with, says, mended string }{
		{harness.Cluster, `{files: {config.d/a.xml: ` + limits + `}}`, "Use the input profiles, or move it to a file in users.d", `{files: {users.d/a.xml: ` + limits + `}}`},
		{harness.Cluster, `{files: {users.d/a.xml: <clickhouse><timezone>UTC</timezone></clickhouse>}}`, "<timezone> has no effect in users.d", `{serverSettings: {timezone: UTC}}`},
		{harness.Cluster, `{serverSettings: {quotas/a/interval/duration: 1}}`, "Use the input quotas", `{quotas: {a: {duration: 1}}}`},
		{harness.Cluster, `{overrides: {installation: {spec: {configuration: {settings: {users/a/profile: b}}}}}}`, "Use the input users", `{users: [{name: a}]}`},
		{
			harness.Cluster, `{` + dictionary + `}`, "Add dictionaries_config: /etc/clickhouse-server/config.d/d.xml to serverSettings",
			`{serverSettings: {dictionaries_config: /etc/clickhouse-server/config.d/d.xml}, ` + dictionary + `}`,
		},
		{harness.Cluster, `{serverSettings: {kafka/a/valueFrom/secretKeyRef/name: a}}`, "reads no Secret", `{namedCollections: {a: {values: {host: a}, ` + login + `}}}`},
		{harness.Cluster, `{users: [{name: a, grants: ["GRANT analysts"]}]}`, `grants nothing, as "analysts" is not in roles`, `{users: [{name: a, grants: ["GRANT analysts"]}], roles: {analysts: {}}}`},
		{harness.Cluster, `{roles: {a: {grants: ["grant ` + "`b`" + `, c with admin option"]}, b: {}}}`, `as "c" is not in roles`, `{roles: {a: {grants: ["GRANT SELECT(a)ON b.c"]}}}`},
		{harness.User, `{grants: ["GRANT analysts"]}`, "List it in roles", `{roles: [analysts]}`},
		{harness.Cluster, `{namedCollections: {a: {` + login + `}}}`, "has no address", `{namedCollections: {a: {values: {kafka_broker_list: a}, ` + login + `}}}`},
		{harness.Cluster, `{namedCollections: {a: {values: {host: a, password: b}}}}`, "name that in secretRefs", `{namedCollections: {a: {values: {host: a}, ` + login + `}}}`},
		{harness.Cluster, `{objectStore: {` + alibaba + `}}`, "Set it to virtualHosted", `{objectStore: {addressing: virtualHosted, ` + alibaba + `}}`},
		{harness.Cluster, `{objectStore: {bucket: acme, endpoint: "http://a", ca: {secretName: a}, auth: {secretRef: {name: k}}}}`, "Use https", `{}`},
	} {
		assert.Contains(t, harness.Built(t, c.kind, c.with).Warnings, c.says)
		assert.Empty(t, harness.Built(t, c.kind, c.mended).Warnings, c.mended)
	}
}

func TestAFilterAndAnAddressMeanTheSameHoweverTheyWereSaved(t *testing.T) {
	const inputs = `{users: [{name: a, rowFilters: {a.b: %q}}], namedCollections: {a: {values: {url: %q}}}}`
	clean := harness.Built(t, harness.Cluster, fmt.Sprintf(inputs, "a -- why\nAND b", "https://a/")).At(t, harness.CHI, "spec")
	for _, saved := range [][2]string{{"\uFEFFa -- why\r\nAND b;\r\n", "\uFEFFhttps://a/\r\n"}, {"a -- why\rAND b\r", "https://a/ \n  \n"}} {
		assert.Equal(t, clean, harness.Built(t, harness.Cluster, fmt.Sprintf(inputs, saved[0], saved[1])).At(t, harness.CHI, "spec"))
	}
}
