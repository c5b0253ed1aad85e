package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// visitor starts a pod with a label, and returns a way to connect from it.
func (s site) visitor(name, label string) func(host string, port int) bool {
	s.kubectl("run", name, "--image", "replaced", "--labels", label, "--overrides", fmt.Sprintf(clientPod, "none"))
	s.kubectl("wait", "pod", name, "--for=condition=Ready", "--timeout=3m")
	return s.dialFrom(name)
}

func (s site) dialFrom(pod string) func(host string, port int) bool {
	return func(host string, port int) bool {
		_, err := s.try("exec", pod, "--", "timeout", "10", "bash", "-c", fmt.Sprintf("</dev/tcp/%s/%d", host, port))
		return err == nil
	}
}

func (s site) addressOf(pod string) string {
	return s.kubectl("get", "pod", pod, "-o", "jsonpath={.status.podIP}")
}

func TestTheNetworkPolicyLetsInWhomItShouldAndNobodyElse(t *testing.T) {
	slow(t)
	needsLab(t)
	p := newProgramWithOperator(t, `{replicas: 2, keeper: {replicas: 1}, timeout: 15m}`)
	shop, scrapers := anotherSite(t), anotherSite(t)
	const keeper = "chk-analytics-keeper-0-0-0"
	outsider := shop.visitor("outsider", "app=outsider")
	p.cluster.Set(fmt.Sprintf(`{monitoring: {enabled: true, scrapeNamespace: %s}, networkPolicy: {enabled: true, allowFrom: [
		{namespace: %s, podLabels: {app: shop}}, {podLabels: {run: allowed}}, {cidr: %s}]}}`, scrapers.namespace, shop.namespace, shop.addressOf("outsider")))
	p.Add("app", "ClickHouseUser", `{cluster: "${analytics.ref}", grants: [GRANT ALL ON *.*]}`)
	p.ready()
	// The lab's Keeper has no metrics port of its own.
	p.kubectl("exec", keeper, "--", "sh", "-c", "httpd -p 9363 >/dev/null 2>&1")
	assert.Len(t, p.list("pods", "{.metadata.name}", "--selector", "clickhouse.altinity.com/chop"), 1, "the operator alone has its label")

	const clientPorts, all = "server:8123 server:9000", "server:8123 server:9000 server:9009 server:9363 keeper:2181 keeper:9363"
	addresses := map[string]string{"server": p.addressOf(firstServer), "keeper": p.addressOf(keeper)}
	for who, c := range map[string]struct {
		dial func(string, int) bool
		open string
	}{
		"a peer":                       {p.dialFrom("chi-analytics-cluster-0-1-0"), all},
		"Keeper":                       {p.dialFrom(keeper), all},
		"the operator":                 {p.visitor("operator", "clickhouse.altinity.com/chop=1"), clientPorts + " keeper:2181"},
		"a Job":                        {p.visitor("job", "kubernetes-clickhouse/job-of=analytics"), clientPorts + " keeper:2181"},
		"a scraper":                    {scrapers.visitor("prometheus", "app=prometheus"), "server:9363 keeper:9363"},
		"allowFrom, by namespace":      {shop.visitor("shop", "app=shop"), clientPorts},
		"allowFrom, beside it":         {p.visitor("allowed", "run=allowed"), clientPorts},
		"allowFrom, by address":        {outsider, clientPorts},
		"a neighbour":                  {p.visitor("neighbour", "app=shop"), ""},
		"a stranger with known labels": {shop.visitor("stranger", "clickhouse.altinity.com/chop=1,kubernetes-clickhouse/job-of=analytics,run=allowed"), ""},
	} {
		// The firewall learns of a new pod a moment after it starts.
		require.EventuallyWithT(t, func(t *assert.CollectT) {
			var open []string
			for target := range strings.FieldsSeq(all) {
				var port int
				_, _ = fmt.Sscanf(target[len("server:"):], "%d", &port)
				if c.dial(addresses[target[:len("server")]], port) {
					open = append(open, target)
				}
			}
			assert.Equal(t, c.open, strings.Join(open, " "))
		}, time.Minute, time.Second, who)
	}
}
