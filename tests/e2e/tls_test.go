package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

// putCertificate writes a Secret as cert-manager would, from a new CA, and returns that.
func (s site) putCertificate(name string, hosts ...string) string {
	issue := func(template, parent *x509.Certificate, signer *ecdsa.PrivateKey) (*ecdsa.PrivateKey, string) {
		key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		require.NoError(s.t, err)
		if signer == nil {
			signer = key
		}
		template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(24*time.Hour)
		der, err := x509.CreateCertificate(rand.Reader, template, parent, key.Public(), signer)
		require.NoError(s.t, err)
		return key, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
	}
	authority := &x509.Certificate{Subject: pkix.Name{CommonName: name + " CA"}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign}
	caKey, ca := issue(authority, authority, nil)
	key, certificate := issue(&x509.Certificate{DNSNames: append([]string{"clickhouse-analytics." + s.namespace + ".svc.cluster.local"}, hosts...)}, authority, caKey)
	der, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(s.t, err)
	s.apply(fmt.Sprintf(`{apiVersion: v1, kind: Secret, type: kubernetes.io/tls, metadata: {name: %s}, stringData: {ca.crt: %q, tls.crt: %q, tls.key: %q}}`,
		name, ca, certificate, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})))
	return ca
}

// trusting has a login use TLS, check the server's name, and trust one CA.
func (l login) trusting(ca string) login {
	l.kubectl("exec", l.pod, "--", "sh", "-c", `printf %s "$0" >/tmp/ca.crt && echo "$1" >/tmp/client.xml`, ca,
		`<config><openSSL><client><caConfig>/tmp/ca.crt</caConfig><extendedVerification>true</extendedVerification>
		<invalidCertificateHandler><name>RejectCertificateHandler</name></invalidCertificateHandler></client></openSSL></config>`)
	l.flags = append(l.flags, "--secure", "--config-file", "/tmp/client.xml")
	return l
}

func (p *program) checkTLS() (admin login) {
	t := p.t
	ca := p.putCertificate("certificate", "chi-analytics-cluster-0-0", "chi-analytics-cluster-0-1")
	p.cluster.Set(`{tls: {secretName: certificate}, databases: [{name: events, engine: Atomic}]}`)
	p.ready()
	host := "clickhouse-analytics." + p.namespace + ".svc.cluster.local"
	assert.Subset(t, p.Output("status").(stack.Tree)["clickhouse"], stack.Tree{
		"port": 9440.0, "httpPort": 8443.0, "secure": true, "httpUrl": "https://" + host + ":8443", "nativeUrl": "clickhouse://" + host + ":9440",
	})
	admin = p.from("analytics-user-admin")
	assert.Equal(t, "9440 8443", p.kubectl("exec", admin.pod, "--", "sh", "-c", "echo $CLICKHOUSE_PORT $CLICKHOUSE_HTTP_PORT"))
	admin.answers("1", "SELECT 1")
	admin.trusting(p.putCertificate("other")).refuses("certificate", "SELECT 1")
	admin = admin.trusting(ca)
	admin.answers("", "CREATE TABLE events.kept ENGINE = MergeTree ORDER BY n AS SELECT 7 AS n")

	p.Add("app", "ClickHouseUser", `{cluster: "${analytics.ref}", grants: [GRANT ALL ON *.*]}`)
	p.Add("tables", "ClickHouseSchema", `{cluster: "${analytics.ref}", statements: [CREATE TABLE made (n Int) ENGINE = Log]}`)
	p.restarts(1, `{tls: {secretName: certificate, required: true}}`)
	p.from("analytics-user-app").trusting(ca).answers("app", "SELECT currentUser()")
	for port, isOpen := range map[int]bool{8123: false, 9000: false, 9004: false, 9005: false, 8443: true, 9440: true} {
		assert.Equal(t, isOpen, p.dialFrom(admin.pod)(p.addressOf(firstServer), port), port)
	}
	assert.Equal(t, "8443 9440", p.kubectl("get", "service", "clickhouse-analytics", "-o", "jsonpath={.spec.ports[*].port}"))
	assert.Regexp(t, `<port>9440</port>\s*<secure>1</secure>`, p.kubectl("get", "configmap", "chi-analytics-common-configd", "-o", `jsonpath={.data.chop-generated-remote_servers\.xml}`))
	return admin
}

func TestEverythingWorksWithTLSRequired(t *testing.T) {
	slow(t)
	s := newStored(t, `{backup: {runId: first}}`)
	s.operator.Set(`{metrics: null, monitoring: {scrapeNamespace: ` + s.namespace + `}}`)
	s.apply(`{apiVersion: v1, kind: Secret, metadata: {name: partial}, stringData: {tls.crt: "-----BEGIN ", tls.key: "-----BEGIN "}}`)
	s.cluster.Set(`{tls: {secretName: partial}}`)
	s.fails("tls.secretName: the Secret has no ca.crt, and tls.crt does not include")
	s.putCertificate("one-short", "chi-analytics-cluster-0-0", "chi-analytics-cluster-0-1."+s.namespace, "chi-analytics-cluster-0-1-0", "chi-analytics-cluster-0-10")
	s.cluster.Set(`{replicas: 2, keeper: {replicas: 1}, backup: null, tls: {secretName: one-short, required: true}}`)
	s.fails("must name each host, and lacks chi-analytics-cluster-0-1")
	s.cluster.Set(`{replicas: null, keeper: null, backup: {runId: first}}`)

	admin := s.checkTLS()
	s.restarts(0, `{backup: {runId: second}}`)
	admin.answers("1", "SELECT count() FROM system.backups WHERE status = 'BACKUP_CREATED'")
	t.Log("a backup is taken before the servers get a certificate from another CA")
	ca := s.putCertificate("from-another-ca", "chi-analytics-cluster-0-0")
	s.restarts(1, `{backup: {runId: third}, tls: {secretName: from-another-ca, required: true}}`)
	assert.Len(t, s.backups(), 2)
	s.from("analytics-user-admin").trusting(ca).answers("1", "SELECT 1")
	// The exporter logs in as the operator does.
	assert.Contains(t, s.kubectl("exec", admin.pod, "--", "wget", "-qO-", s.namespace+"-metrics:8888/metrics"), "\nchi_clickhouse_metric_Uptime{")
}

func TestTwoReplicasShakeHands(t *testing.T) {
	slow(t)
	p := newProgram(t, `{replicas: 2, keeper: {replicas: 1}, tls: {secretName: certificate, required: true}, timeout: 15m}`)
	ca := p.putCertificate("certificate", "chi-analytics-cluster-0-0", "chi-analytics-cluster-0-1")
	p.ready()
	admin := p.from("analytics-user-admin").trusting(ca)
	admin.runs(replicatedTable)
	admin.answers("", "INSERT INTO default.events SETTINGS insert_quorum = 2 VALUES (1)")
	admin.answers("2", "SELECT count() FROM clusterAllReplicas(cluster, default.events)")
}
