package adopt_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

// handMade is an installation of one or two hosts, and one edit of it.
type handMade struct {
	inputs, configuration, mount, logPolicy, image, pod, secondHost string
	// token permits it, if anything does. With says empty too, it is taken over as it is.
	token, says string
}

// handMadeKeeper has one member.
func handMadeKeeper(t *testing.T, configuration, claim string) []harness.Tree {
	const set = "chk-analytics-keeper-0-0"
	return []harness.Tree{
		harness.Parse(t, fmt.Sprintf(`{kind: ClickHouseKeeperInstallation, metadata: {name: analytics}, spec: {configuration: {%s}}, status: {pods: [%s-0]}}`, configuration, set)),
		harness.Parse(t, fmt.Sprintf(`{kind: StatefulSet, metadata: {name: %s}, spec: {volumeClaimTemplates: [{metadata: {name: %[2]s}}], template: {spec: {containers: [
			{name: clickhouse-keeper, image: "keeper:26.7.3", volumeMounts: [{name: %[2]s, mountPath: /var/lib/clickhouse-keeper}]}]}}}}`, set, claim)),
		harness.Parse(t, fmt.Sprintf(`{kind: PersistentVolumeClaim, metadata: {name: %s-%s-0}, spec: {resources: {requests: {storage: 1Gi}}}}`, claim, set)),
	}
}

func (h handMade) objects(t *testing.T) []harness.Tree {
	const set = "chi-analytics-cluster-0-0"
	claim := func(set, template, policy string) harness.Tree {
		return harness.Parse(t, fmt.Sprintf(`{kind: PersistentVolumeClaim, metadata: {name: %s-%s-0, labels: {clickhouse.altinity.com/reclaimPolicy: %q}},
			spec: {resources: {requests: {storage: 10Gi}}}}`, template, set, policy))
	}
	templates := `{metadata: {name: data}}`
	if h.logPolicy != "" {
		templates += `, {metadata: {name: log}}`
	}
	objects, pods := []harness.Tree{}, ""
	for _, set := range strings.Fields(set + " " + h.secondHost) {
		pods += cmp.Or(h.pod, set+"-0") + ", "
		objects = append(objects, claim(set, "data", "Delete"), claim(set, "log", h.logPolicy), harness.Parse(t, fmt.Sprintf(`{kind: StatefulSet, metadata: {name: %s}, spec: {volumeClaimTemplates: [%s], template: {spec: {containers: [
			{name: clickhouse, image: %q, volumeMounts: [{name: data, mountPath: /var/lib/clickhouse},
				{name: chi-analytics-common-configd, mountPath: /etc/clickhouse-server/config.d/}, %s]}]}}}}`,
			set, templates, cmp.Or(h.image, "registry:5000/server:26.7.3"), h.mount)))
	}
	return append(objects, harness.Parse(t, fmt.Sprintf(
		`{kind: ClickHouseInstallation, metadata: {name: analytics}, spec: {configuration: {%s}}, status: {pods: [%s]}}`, h.configuration, pods)))
}

func TestAdoption(t *testing.T) {
	const (
		custom     = "storage.mode:custom->pvc"
		nodes      = `zookeeper: {nodes: [{host: ZK.}]}, `
		sameKeeper = `keeper: {external: {nodes: [{host: zk}], root: /}}`
		noKeeper   = `keeper: {enabled: false}`
		shard      = "chi-analytics-cluster-1-0"
		replica    = "chi-analytics-cluster-0-1"
		logs       = `{name: log, mountPath: /var/log/clickhouse-server}`
	)
	for name, h := range map[string]handMade{
		"as it is":               {configuration: `settings: {max_concurrent_queries: 5, logger/path: a}, files: {a.txt: "path is a word"}`},
		"a newer image":          {image: "server:26.8@sha256:" + strings.Repeat("0", 64), token: "version:26.8->26.7.3"},
		"no version":             {image: "server:latest", says: "no version in its tag"},
		"a named shard":          {pod: "chi-analytics-cluster-eu-0-x", says: "a name of its own"},
		"a disk in a setting":    {configuration: `settings: {storage_configuration/disks/a/path: /a/}`, token: custom},
		"a disk in XML":          {configuration: `files: {a.xml: "<yandex><storage_configuration/></yandex>"}`, token: custom},
		"a path in YAML":         {configuration: `files: {a.yaml: "clickhouse: {path: /a}"}`, token: custom},
		"a replica's macro":      {configuration: `clusters: [{layout: {shards: [{replicas: [{settings: {macros/shard: a}}]}]}}]`, token: custom},
		"a mounted file":         {mount: `{name: mine, mountPath: /etc/clickhouse-server/config.d/disks.xml}`, token: custom},
		"a mounted certificate":  {mount: `{name: mine, mountPath: /etc/clickhouse-server/certs}`},
		"a log volume":           {mount: logs, logPolicy: "Delete", says: "log-chi-analytics-cluster-0-0-0, so the operator would delete it"},
		"a sidecar's volume":     {logPolicy: "Delete", says: "the operator would delete it"},
		"a retained log volume":  {mount: logs, logPolicy: "Retain"},
		"a second data volume":   {mount: `{name: log, mountPath: /var/lib/clickhouse/store}`, logPolicy: "Retain", says: "a second volume"},
		"the same Keeper":        {configuration: nodes, inputs: sameKeeper},
		"an inherited Keeper":    {configuration: nodes + `clusters: [{zookeeper: {session_timeout_ms: 5}}]`, token: "keeper:zk:2181->none"},
		"a cluster's root":       {configuration: nodes + `clusters: [{zookeeper: {root: /a}}]`, inputs: sameKeeper, token: "keeper.external.root:/a->/"},
		"a Keeper in a file":     {configuration: `files: {a.xml: "<clickhouse><zookeeper/></clickhouse>"}`, token: "keeper:custom->none"},
		"a Keeper's login":       {configuration: `zookeeper: {nodes: [{host: zk}], identity: "a:b"}`, inputs: sameKeeper, says: "with an identity"},
		"a Keeper behind TLS":    {configuration: `zookeeper: {nodes: [{host: zk, secure: "yes"}]}`, inputs: sameKeeper, says: "over TLS"},
		"a Keeper in the clear":  {configuration: `zookeeper: {nodes: [{host: zk, secure: "No"}]}`, inputs: sameKeeper},
		"equal weights":          {secondHost: shard, inputs: "shards: 2, " + noKeeper, configuration: `clusters: [{layout: {shards: [{weight: 1, internalReplication: "no"}, {}]}}]`},
		"unequal weights":        {secondHost: shard, configuration: `clusters: [{layout: {shards: [{}, {weight: 2}]}}]`, says: "differ in weight"},
		"writes to one replica":  {secondHost: replica, configuration: nodes, inputs: "replicas: 2, replicateSqlUsers: false, " + sameKeeper},
		"writes to each replica": {secondHost: replica, configuration: `clusters: [{layout: {shards: [{internalReplication: Disabled}]}}]`, says: "internalReplication off"},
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
			inputs := harness.With(t, harness.Cluster, harness.Parse(t, "{adoptExisting: true, "+h.inputs+"}"))
			err := harness.Adopting(t, inputs, h.objects(t)...).Err
			switch {
			case h.token != "":
				require.ErrorContains(t, err, fmt.Sprintf("[%q]", h.token))
				require.NoError(t, harness.Adopting(t, harness.Allowing(inputs, []string{h.token}), h.objects(t)...).Err)
			case h.says != "":
				require.ErrorContains(t, err, h.says)
			default:
				require.NoError(t, err)
			}
		})
	}
}

func TestAdoptionOfAKeeper(t *testing.T) {
	for name, k := range map[string]struct{ host, configuration, claim, inputs, says string }{
		"by its Service":       {host: "keeper-analytics"},
		"by a member":          {host: "chk-analytics-keeper-0-0"},
		"of a longer name":     {host: "chk-analytics-two-keeper-0-0", says: "keeper:chk-analytics-two-keeper-0-0:2181->managed"},
		"of another namespace": {host: "keeper-analytics.other.svc", says: "keeper:keeper-analytics.other.svc:2181->managed"},
		"with more members":    {host: "keeper-analytics", inputs: "replicas: 3", says: "keeper.replicas:1->3"},
		"with another claim":   {host: "keeper-analytics", claim: "both-paths", says: "so it would start empty"},
		"with its own path":    {host: "keeper-analytics", configuration: "settings: {keeper_server/storage_path: /a}", says: "would not find its data"},
	} {
		t.Run(name, func(t *testing.T) {
			inputs := harness.With(t, harness.Cluster, harness.Parse(t, `{adoptExisting: true, keeper: {enabled: true, storage: {size: 1Gi}, `+cmp.Or(k.inputs, "replicas: 1")+`}}`))
			servers := handMade{configuration: `zookeeper: {nodes: [{host: ` + k.host + `}]}`}.objects(t)
			err := harness.Adopting(t, inputs, append(servers, handMadeKeeper(t, k.configuration, cmp.Or(k.claim, "data"))...)...).Err
			if k.says == "" {
				require.NoError(t, err)
			} else {
				require.ErrorContains(t, err, k.says)
			}
		})
	}
}
