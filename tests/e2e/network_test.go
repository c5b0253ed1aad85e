package e2e

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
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

// answering returns those of some targets, such as server:8123, that take a connection.
func answering(dial func(string, int) bool, addresses map[string]string, targets string) string {
	open := strings.Fields(targets)
	var dialing sync.WaitGroup
	for i, target := range open {
		dialing.Go(func() {
			name, port, _ := strings.Cut(target, ":")
			if number, _ := strconv.Atoi(port); !dial(addresses[name], number) {
				open[i] = ""
			}
		})
	}
	dialing.Wait()
	return strings.Join(strings.Fields(strings.Join(open, " ")), " ")
}

func TestTheNetworkPolicyLetsInWhomItShouldAndNobodyElse(t *testing.T) {
	slow(t)
	needsLab(t)
	p := newProgramWithOperator(t, `{replicas: 2, keeper: {replicas: 1}, timeout: 15m}`)
	shop, scrapers := anotherSite(t), anotherSite(t)
	const keeper = firstMember
	outsider, scraper := shop.visitor("outsider", "app=outsider"), scrapers.visitor("prometheus", "app=prometheus")
	p.operator.Set(`{metrics: null, monitoring: {scrapeNamespace: ` + scrapers.namespace + `}}`)
	p.ready()
	// The lab's Keeper has no metrics port of its own.
	p.kubectl("exec", keeper, "--", "sh", "-c", "httpd -p 9363 >/dev/null 2>&1")
	const clientPorts, all = "server:8123 server:9000", "server:8123 server:9000 server:9009 server:9363 keeper:2181 keeper:9363"
	operators := p.list("pods", "{.status.podIP}", "--selector", "clickhouse.altinity.com/chop")
	require.Len(t, operators, 1, "the operator alone has its label")
	addresses := map[string]string{"server": p.addressOf(firstServer), "keeper": p.addressOf(keeper), "operator": operators[0]}

	t.Log("with nothing set")
	const operatorPorts = "operator:8888 operator:9999"
	assert.Equal(t, clientPorts, answering(outsider, addresses, all+" "+operatorPorts))
	assert.Equal(t, operatorPorts, answering(scraper, addresses, operatorPorts))

	p.cluster.Set(fmt.Sprintf(`{monitoring: {enabled: true, scrapeNamespace: %s}, networkPolicy: {enabled: true, allowFrom: [
		{namespace: %s, podLabels: {app: shop}}, {podLabels: {run: allowed}}, {cidr: %s}]}}`, scrapers.namespace, shop.namespace, shop.addressOf("outsider")))
	p.Add("app", "ClickHouseUser", `{cluster: "${analytics.ref}", grants: [GRANT ALL ON *.*]}`)
	p.ready()
	p.kubectl("exec", keeper, "--", "sh", "-c", "httpd -p 9363 >/dev/null 2>&1 || true") // again, if it has restarted
	addresses = map[string]string{"server": p.addressOf(firstServer), "keeper": p.addressOf(keeper)}
	for who, c := range map[string]struct {
		dial func(string, int) bool
		open string
	}{
		"a peer":                       {p.dialFrom("chi-analytics-cluster-0-1-0"), clientPorts + " server:9009 server:9363 keeper:2181"},
		"Keeper":                       {p.dialFrom(keeper), "keeper:2181 keeper:9363"},
		"the operator":                 {p.visitor("operator", "clickhouse.altinity.com/chop=1"), clientPorts + " keeper:2181"},
		"a Job":                        {p.visitor("job", "kubernetes-clickhouse/job-of=analytics"), clientPorts},
		"a scraper":                    {scraper, "server:9363 keeper:9363"},
		"allowFrom, by namespace":      {shop.visitor("shop", "app=shop"), clientPorts},
		"allowFrom, beside it":         {p.visitor("allowed", "run=allowed"), clientPorts},
		"allowFrom, by address":        {outsider, clientPorts},
		"a neighbour":                  {p.visitor("neighbour", "app=shop"), ""},
		"a stranger with known labels": {shop.visitor("stranger", "clickhouse.altinity.com/chop=1,kubernetes-clickhouse/job-of=analytics,run=allowed"), ""},
	} {
		// The firewall learns of a new pod a moment after it starts.
		require.EventuallyWithT(t, func(t *assert.CollectT) {
			assert.Equal(t, c.open, answering(c.dial, addresses, all))
		}, time.Minute, time.Second, who)
	}
}
