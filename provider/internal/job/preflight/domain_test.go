package preflight_test

import (
	"testing"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

func TestAClusterDomainMustResolve(t *testing.T) {
	loopback.On(t, func(_ *testing.T, n *loopback.Network) {
		const pod = `pod: {volumes: [{name: dns, configMap: {name: dns}}], volumeMounts: [{name: dns, mountPath: /etc/resolv.conf, subPath: resolv.conf}]}`
		n.ConfigMap("dns", map[string]string{"resolv.conf": "search obs.svc.corp.test svc.corp.test corp.test\nnameserver 127.0.0.1\n"})
		dns := loopback.WithProgram("getent", `case $2 in kubernetes.default.svc.corp.test. | kubernetes.default.svc.alias.test.) ;; *) exit 2 ;; esac`)
		render := func(domain string) {
			n.Cluster(`{clusterDomain: ` + domain + `, ` + pod + `, keeper: {enabled: true, replicas: 1, version: "` + loopback.Default + `", ` + pod + `}}`)
		}
		for _, job := range []string{job, "analytics-keeper-preflight"} {
			render("cluster.local")
			n.Fails(job, "clusterDomain: no Service resolves under it.* Set clusterDomain: corp.test", dns)
			for _, domain := range []string{"corp.test", "alias.test"} {
				render(domain)
				n.Passes(job, dns)
			}
		}
	}, loopback.Default)
}
