package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	certmanager "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

func TestRolesFiltersAndCollectionsReachARunningServer(t *testing.T) {
	slow(t)
	const app = `{name: app, roles: [reader], rowFilters: {default.sales: "n < 3", default.known: "1"}}`
	const loader = `{name: loader, roles: [reader], passwordSecretRef: {name: login, key: password}}`
	const collection = `{local: {values: {host: localhost, user: loader}, secretRefs: {password: {name: login, key: password}}, revision: "%d"}}`
	p := newProgram(t, `{roles: {reader: {grants: [GRANT SELECT ON default.*]}}, users: [`+app+`, `+loader+`], namedCollections: `+fmt.Sprintf(collection, 1)+`}`)
	p.putSecret("login", canary)
	output := p.Up()
	admin := p.from("analytics-user-admin")
	admin.runs(`CREATE TABLE sales ENGINE = MergeTree ORDER BY n AS SELECT number AS n FROM numbers(10)
		CREATE TABLE all_sales AS sales ENGINE = Distributed(cluster, default, sales)
		CREATE DICTIONARY known (n UInt64) PRIMARY KEY n SOURCE(CLICKHOUSE(NAME local TABLE sales)) LAYOUT(HASHED()) LIFETIME(0)`)
	admin.answers("1", "SELECT dictHas(known, 9)")
	p.from("analytics-user-app").answers("3", "SELECT count() FROM all_sales")
	p.hidesCanary(output, p.Run("stack", "export", "--show-secrets"))

	t.Log("a filter on the Distributed table fails the update, also in another stack's user")
	guest := p.Add("guest", "ClickHouseUser", `{cluster: "${analytics.ref}", roles: [reader], rowFilters: {default.all_sales: "n < 5", default.known: "1"}}`)
	p.fails("guest.*default.all_sales")
	guest.Set(`{rowFilters: {default.sales: "n < 5", default.known: "1"}}`)
	p.restarts(0, `{users: [{name: app, roles: []}, `+loader+`], serverSettings: {macros/region: eu}}`)
	p.from("analytics-user-guest").answers("5", "SELECT count() FROM all_sales")
	p.from("analytics-user-app").refuses("ACCESS_DENIED", "SELECT count() FROM sales")
	admin.answers("eu", "SELECT getMacro('region')")

	p.cluster.Set(`{users: [{name: app, grants: [GRANT ALL ON *.*]}, ` + loader + `], serverSettings: {macros/region: us}}`)
	assert.Regexp(t, `macros:region=eu->region=us`, p.Fail("preview"))

	p.putSecret("login", canary+" again")
	p.restarts(1, `{users: [`+loader+`], serverSettings: {macros/region: eu}, namedCollections: `+fmt.Sprintf(collection, 2)+`}`)
	admin.answers("1", "SELECT dictHas(known, 9)")
}

// A stand-in that takes any field. Strictness comes from the Go types.
const certificateCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: certificates.cert-manager.io},
	spec: {group: cert-manager.io, scope: Namespaced, names: {kind: Certificate, plural: certificates},
		versions: [{name: v1, served: true, storage: true, subresources: {status: {}},
			schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`

// The test does cert-manager's work.
func TestAnIssuedCertificateServesClientsJobsAndPeersAndIsRenewed(t *testing.T) {
	slow(t)
	needsLab(t)
	p := newProgram(t, `{replicas: 2, keeper: {replicas: 1}, databases: [{name: events, engine: Replicated}], timeout: 15m,
		serverSettings: {openSSL/client/extendedVerification: true}, tls: {secretName: issued, required: true, issuerRef: {name: private}}}`)
	p.apply(certificateCRD)
	require.Eventually(t, func() bool {
		_, err := p.try("get", "certificates")
		return err == nil
	}, time.Minute, time.Second)
	up := p.Command(stack.Up()...)
	var output []byte
	done := make(chan error, 1)
	go func() {
		var err error
		output, err = up.CombinedOutput()
		done <- err
	}()
	p.kubectl("wait", "certificate/analytics-clickhouse", "--for=create", "--timeout=5m")
	wanted := strictly[certmanager.Certificate](p.site, "certificate", "analytics-clickhouse").Spec
	assert.Equal(t, "cert-manager.io Issuer private", fmt.Sprint(wanted.IssuerRef.Group, " ", wanted.IssuerRef.Kind, " ", wanted.IssuerRef.Name))
	assert.Contains(t, wanted.Usages, certmanager.UsageServerAuth)
	require.Contains(t, wanted.DNSNames, "clickhouse-analytics."+p.namespace+".svc.cluster.local")
	ca := p.putCertificate(wanted.SecretName, wanted.DNSNames...)
	p.kubectl("patch", "certificate", "analytics-clickhouse", "--subresource", "status", "--type", "merge",
		"--patch", `{"status": {"conditions": [{"type": "Ready", "status": "True"}]}}`)
	err := <-done
	require.NoError(t, err, string(output))

	admin := p.from("analytics-user-admin").trusting(ca)
	admin.answers("2", "SELECT count() FROM clusterAllReplicas(cluster, system.one)")
	admin.answers("2", "SELECT count() FROM clusterAllReplicas(events, system.one)")

	starts := p.starts()
	renewed := p.from("analytics-user-admin").trusting(p.putCertificate(wanted.SecretName, wanted.DNSNames...))
	for _, host := range p.hosts() {
		require.Eventually(t, func() bool {
			_, err := login{p.site, renewed.pod, append([]string{"--host", host}, renewed.flags...)}.ask("SELECT 1")
			return err == nil
		}, 3*time.Minute, time.Second)
	}
	assert.Equal(t, starts, p.starts())
}

func TestFieldsAreRemovedAndOverridesAddAVolumeForLogs(t *testing.T) {
	slow(t)
	const sidecar = `{name: clickhouse-log, image: "clickhouse/clickhouse-server:` + version + `", command: [sleep, "7200"],
		securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}`
	p := newProgramWithOperator(t, `{service: {headless: false}, pod: {securityContext: {fsGroupChangePolicy: _remove_}},
		serverSettings: {logger/log: /var/log/clickhouse-server/server.log}, overrides: {installation: {spec: {
			defaults: {templates: {logVolumeClaimTemplate: logs}},
			templates: {
				podTemplates: [{name: server, spec: {enableServiceLinks: _remove_, containers: [`+sidecar+`]}}],
				volumeClaimTemplates: [{name: logs, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}]}}}}}`)
	p.operator.Set(`{customValues: {podAnnotations: {prometheus.io/scrape: _remove_, linkerd.io/inject: _remove_}}}`)
	p.ready()
	annotations := p.kubectl("get", "deployment", p.namespace, "-o", "jsonpath={.spec.template.metadata.annotations}")
	assert.Contains(t, annotations, "prometheus.io/port")
	assert.NotRegexp(t, "linkerd|_remove_", annotations)
	// The lab's Kubernetes provider is older than 4.30, and drops the null that removes a value of the chart's.
	assert.Equal(t, !realImages, strings.Contains(annotations, "prometheus.io/scrape"))
	assert.Equal(t, "true/", p.kubectl("get", "pod", firstServer, "-o", "jsonpath={.spec.enableServiceLinks}/{.spec.securityContext.fsGroupChangePolicy}"))
	assert.Regexp(t, `^\d`, p.kubectl("get", "service", "clickhouse-analytics", "-o", "jsonpath={.spec.clusterIP}"))
	assert.Equal(t, "1", p.query("SELECT 1"))
	assert.Len(t, p.volumes(), 2)
	assert.Contains(t, p.kubectl("exec", firstServer, "--container", "clickhouse-log", "--", "ls", "/var/log/clickhouse-server"), "server.log")
	p.Run("preview", "--expect-no-changes")
}
