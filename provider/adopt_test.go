package provider_test

import (
	"cmp"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

// handMade is an installation of one host, and one edit of it.
type handMade struct {
	inputs, configuration, mount, logPolicy, image, pod string
	// token permits it, if anything does. With says empty too, it is taken over as it is.
	token, says string
}

func (h handMade) objects(t *testing.T) []tree {
	const set = "chi-analytics-cluster-0-0"
	claim := func(template, policy string) tree {
		return parse(t, fmt.Sprintf(`{kind: PersistentVolumeClaim, metadata: {name: %s-%s-0, labels: {clickhouse.altinity.com/reclaimPolicy: %q}},
			spec: {resources: {requests: {storage: 10Gi}}}}`, template, set, policy))
	}
	templates := `{metadata: {name: data}}`
	if h.logPolicy != "" {
		templates += `, {metadata: {name: log}}`
	}
	return []tree{
		parse(t, fmt.Sprintf(`{kind: ClickHouseInstallation, metadata: {name: analytics}, spec: {configuration: {%s}}, status: {pods: [%s]}}`,
			h.configuration, cmp.Or(h.pod, set+"-0"))),
		parse(t, fmt.Sprintf(`{kind: StatefulSet, metadata: {name: %s}, spec: {volumeClaimTemplates: [%s], template: {spec: {containers: [
			{name: clickhouse, image: %q, volumeMounts: [{name: data, mountPath: /var/lib/clickhouse},
				{name: chi-analytics-common-configd, mountPath: /etc/clickhouse-server/config.d/}, %s]}]}}}}`,
			set, templates, cmp.Or(h.image, "registry:5000/server:26.7.3"), h.mount)),
		claim("data", "Delete"), claim("log", h.logPolicy),
	}
}

func TestAdoption(t *testing.T) {
	const (
		custom     = "storage.mode:custom->pvc"
		nodes      = `zookeeper: {nodes: [{host: ZK.}]}, `
		sameKeeper = `keeper: {external: {nodes: [{host: zk}], root: /}}`
		logs       = `{name: log, mountPath: /var/log/clickhouse-server}`
	)
	for name, h := range map[string]handMade{
		"as it is":              {configuration: `settings: {max_concurrent_queries: 5, logger/path: a}, files: {a.txt: "path is a word"}`},
		"a newer image":         {image: "server:26.8@sha256:00", token: "version:26.8->26.7.3"},
		"no version":            {image: "server:latest", says: "no version in its tag"},
		"a named shard":         {pod: "chi-analytics-cluster-eu-0-x", says: "a name of its own"},
		"a disk in a setting":   {configuration: `settings: {storage_configuration/disks/a/path: /a/}`, token: custom},
		"a disk in XML":         {configuration: `files: {a.xml: "<yandex><storage_configuration/></yandex>"}`, token: custom},
		"a path in YAML":        {configuration: `files: {a.yaml: "clickhouse: {path: /a}"}`, token: custom},
		"a replica's macro":     {configuration: `clusters: [{layout: {shards: [{replicas: [{settings: {macros/shard: a}}]}]}}]`, token: custom},
		"a mounted file":        {mount: `{name: mine, mountPath: /etc/clickhouse-server/config.d/disks.xml}`, token: custom},
		"a mounted certificate": {mount: `{name: mine, mountPath: /etc/clickhouse-server/certs}`},
		"a log volume":          {mount: logs, logPolicy: "Delete", says: "log-chi-analytics-cluster-0-0-0, so the operator would delete it"},
		"a sidecar's volume":    {logPolicy: "Delete", says: "the operator would delete it"},
		"a retained log volume": {mount: logs, logPolicy: "Retain"},
		"a second data volume":  {mount: `{name: log, mountPath: /var/lib/clickhouse/store}`, logPolicy: "Retain", says: "a second volume"},
		"the same Keeper":       {configuration: nodes, inputs: sameKeeper},
		"an inherited Keeper":   {configuration: nodes + `clusters: [{zookeeper: {session_timeout_ms: 5}}]`, token: "keeper:zk:2181->none"},
		"a cluster's root":      {configuration: nodes + `clusters: [{zookeeper: {root: /a}}]`, inputs: sameKeeper, token: "keeper.external.root:/a->/"},
		"a Keeper in a file":    {configuration: `files: {a.xml: "<clickhouse><zookeeper/></clickhouse>"}`, token: "keeper:custom->none"},
		"a Keeper's login":      {configuration: `zookeeper: {nodes: [{host: zk}], identity: "a:b"}`, inputs: sameKeeper, says: "with an identity"},
		"users in Keeper": {
			configuration: nodes + `settings: {user_directories/replicated/zookeeper_path: /clickhouse/analytics/access}`,
			inputs:        sameKeeper + `, replicateSqlUsers: true`,
		},
		"users elsewhere in Keeper": {
			configuration: nodes + `settings: {user_directories/replicated/zookeeper_path: /access}`,
			inputs:        sameKeeper + `, replicateSqlUsers: true`, token: "replicateSqlUsers:custom->true",
		},
	} {
		t.Run(name, func(t *testing.T) {
			inputs := with(t, cluster, parse(t, "{adoptExisting: true, "+h.inputs+"}"))
			err := constructNamed(t, cluster, "analytics", inputs, h.objects(t)...).err
			switch {
			case h.token != "":
				require.ErrorContains(t, err, fmt.Sprintf("[%q]", h.token))
				require.NoError(t, constructNamed(t, cluster, "analytics", allowing(inputs, []string{h.token}), h.objects(t)...).err)
			case h.says != "":
				require.ErrorContains(t, err, h.says)
			default:
				require.NoError(t, err)
			}
		})
	}
}
