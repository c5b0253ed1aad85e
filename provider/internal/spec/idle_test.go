package spec_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

// Each input has no effect or a wrong one, and is refused. Following the message ends that.
func TestAnInputWithNoEffectNamesTheRightPlace(t *testing.T) {
	const limits, dictionary = `<clickhouse><profiles><a/></profiles></clickhouse>`, `files: {config.d/d.xml: <clickhouse><dictionary/></clickhouse>}`
	const alibaba = `bucket: acme, endpoint: oss-eu-central-1.aliyuncs.com, auth: {secretRef: {name: k}}`
	const login = `secretRefs: {password: {name: a, key: b}}`
	const podIdentity = `objectStore: {bucket: acme, region: us-east-2, auth: {podIdentity: {clusterName: a}}}`
	store := func(endpoint, more string) string {
		return `{objectStore: {bucket: acme, ` + endpoint + `, auth: {secretRef: {name: k}}}, ` + more + `}`
	}
	commands := func(list string) string {
		return `{settings: {keeper_server/four_letter_word_allow_list: "` + list + `"}}`
	}
	inXML := func(more string) string {
		return `{replicas: 2, files: {users.d/a.xml: "<clickhouse><roles><a><grants><query>GRANT ALL ON a.*</query>` + more + `</grants></a></roles></clickhouse>"}}`
	}
	for _, c := range []struct{ kind, with, says, mended string }{
		{harness.Cluster, `{files: {config.d/a.xml: ` + limits + `}}`, "Use the input profiles, or move it to a file in users.d", `{files: {users.d/a.xml: ` + limits + `}}`},
		{harness.Cluster, `{files: {users.d/a.xml: <clickhouse><timezone>UTC</timezone></clickhouse>}}`, "<timezone> has no effect in users.d", `{serverSettings: {timezone: UTC}}`},
		{harness.Cluster, `{serverSettings: {quotas/a/interval/duration: 1}}`, "Use the input quotas", `{quotas: {a: {duration: 1}}}`},
		{harness.Cluster, `{overrides: {installation: {spec: {configuration: {settings: {users/a/profile: b}}}}}}`, "Use the input users", `{users: [{name: a, grants: []}]}`},
		{
			harness.Cluster, `{` + dictionary + `}`, "Add dictionaries_config: /etc/clickhouse-server/config.d/d.xml to serverSettings",
			`{serverSettings: {dictionaries_config: /etc/clickhouse-server/config.d/d.xml}, ` + dictionary + `}`,
		},
		{harness.Cluster, `{serverSettings: {kafka/a/valueFrom/secretKeyRef/name: a}}`, "reads no Secret", `{namedCollections: {a: {values: {host: a}, ` + login + `}}}`},
		{harness.Cluster, `{users: [{name: a, grants: ["GRANT analysts"]}]}`, `grants nothing, as "analysts" is not in roles`, `{users: [{name: a, grants: ["GRANT analysts"]}], roles: {analysts: {}}}`},
		{harness.Cluster, `{roles: {a: {grants: ["grant ` + "`b`" + `, c with admin option"]}, b: {}}}`, `as "c" is not in roles`, `{roles: {a: {grants: ["GRANT SELECT(a)ON b.c"]}}}`},
		{harness.Cluster, `{serverSettings: {profiles/default/readonly: 1}}`, "Use the input profiles", `{profiles: {default: {readonly: 1}}}`},
		{harness.Cluster, `{namedCollections: {a: {values: {host: a}, revision: "1"}}}`, "Remove it", `{namedCollections: {a: {values: {host: a}}}}`},
		{harness.Cluster, `{networkPolicy: {enabled: false, allowFrom: [{namespace: a}]}}`, "Remove one of them", `{networkPolicy: {allowFrom: [{namespace: a}]}}`},
		{harness.Cluster, `{keeper: {replicas: 1}}`, "set keeper.enabled: true", `{keeper: {enabled: true, replicas: 1}}`},
		{harness.Cluster, `{overrides: {keeper: {spec: {}}}}`, "no managed Keeper", `{keeper: {enabled: true}, overrides: {keeper: {spec: {}}}}`},
		{harness.Cluster, `{replicas: 2, keeper: {enabled: false}}`, "keeper.enabled: without a Keeper nothing is replicated", `{replicas: 2}`},
		{harness.Cluster, `{systemLogs: {tables: {latency_log: {}}}}`, "ClickHouse 26.7 does not write this log", `{systemLogs: {tables: {latency_log: {enabled: false}}}}`},
		{harness.Cluster, store(`endpoint: "https://a"`, `backup: {}`), "Add one", store(`endpoint: "https://a"`, `backup: {schedule: "0 2 * * *"}`)},
		{harness.Cluster, store(`endpoint: acme.s3.us-east-2.amazonaws.com`, ""), `without "acme."`, store(`endpoint: s3.us-east-2.amazonaws.com`, "")},
		{harness.Cluster, store(`endpoint: "https://ACME.nyc3.digitaloceanspaces.com/"`, ""), `without "acme."`, store(`endpoint: "http://acme.minio.svc:9000"`, "")},
		{harness.Cluster, `{pod: {env: [{name: CLICKHOUSE_DB, value: a}]}}`, "Use the input databases", `{databases: [{name: a}]}`},
		{harness.Cluster, `{pod: {volumes: [{name: a, emptyDir: {}}], volumeMounts: [{name: a, mountPath: /docker-entrypoint-initdb.d/a.sql}]}}`, "in a ClickHouseSchema", `{}`},
		{harness.Cluster, `{version: "25.6.9", ` + podIdentity + `}`, "Use 25.7 or later", `{version: "25.7.1", ` + podIdentity + `}`},
		{harness.Keeper, commands("mntr,ruok"), "lacks ruok or srvr", commands("mntr, ruok, srvr")},
		{harness.Keeper, commands("srvr"), "lacks ruok or srvr", commands("*")},
		{
			harness.Cluster, `{replicas: 2, image: {repository: clickhouse}}`, "Add keeper.image.repository: clickhouse/clickhouse-keeper",
			`{replicas: 2, image: {repository: clickhouse}, keeper: {image: {repository: clickhouse/clickhouse-keeper}}}`,
		},
		{harness.Cluster, `{replicas: 2, image: {repository: public.ecr.aws/docker/library/clickhouse}}`, "no image of Keeper", `{image: {repository: clickhouse}}`},
		{
			harness.Cluster, `{replicas: 2, version: "24.3", keeper: {version: "25.8"}}`, "add allowUnreplicatedTables: true",
			`{replicas: 2, version: "24.3", keeper: {version: "25.8"}, allowUnreplicatedTables: true}`,
		},
		{harness.Cluster, inXML(""), "Add <query>GRANT pulumi_engines</query>", inXML("<query>GRANT pulumi_engines</query>")},
		{harness.Cluster, `{objectStore: {` + alibaba + `}}`, "Set it to virtualHosted", `{objectStore: {addressing: virtualHosted, ` + alibaba + `}}`},
		{harness.Cluster, `{objectStore: {bucket: acme, endpoint: "http://a", ca: {secretName: a}, auth: {secretRef: {name: k}}}}`, "Use https", `{}`},
	} {
		require.ErrorContains(t, harness.Construct(t, c.kind, harness.With(t, c.kind, harness.Parse(t, c.with))).Err, c.says, c.with)
		assert.Empty(t, harness.Built(t, c.kind, c.mended).Warnings, c.mended)
	}
}

func TestAUserWithNoRightsNamedIsRefusedWithTheLinesToAdd(t *testing.T) {
	user := harness.With(t, harness.User, harness.Tree{"database": "my-shop"})
	delete(user, "grants")
	for path, err := range map[string]error{
		"grants":          harness.Construct(t, harness.User, user).Err,
		"users[0].grants": harness.Construct(t, harness.Cluster, harness.With(t, harness.Cluster, harness.Parse(t, `{users: [{name: app, database: my-shop}]}`))).Err,
	} {
		require.ErrorContains(t, err, path+": is required")
		lines := harness.Matches(`(?m)^ +(grants: \[.*)$`, err.Error())
		assert.Equal(t, []string{"grants: [\"GRANT ALL ON `my-shop`.*\", \"REVOKE CREATE DICTIONARY ON `my-shop`.*\"]", `grants: ["GRANT ALL ON *.*"]`}, lines)
		for _, line := range lines {
			harness.Built(t, harness.User, line)
		}
	}
}

func TestAFilterAndAnAddressMeanTheSameHoweverTheyWereSaved(t *testing.T) {
	const inputs = `{users: [{name: a, rowFilters: {a.b: %q}, grants: []}], namedCollections: {a: {values: {url: %q}}}}`
	clean := harness.Built(t, harness.Cluster, fmt.Sprintf(inputs, "a -- why\nAND b", "https://a/")).At(t, harness.CHI, "spec")
	for _, saved := range [][2]string{{"\uFEFFa -- why\r\nAND b;\r\n", "\uFEFFhttps://a/\r\n"}, {"a -- why\rAND b\r", "https://a/ \n  \n"}} {
		assert.Equal(t, clean, harness.Built(t, harness.Cluster, fmt.Sprintf(inputs, saved[0], saved[1])).At(t, harness.CHI, "spec"))
	}
}
