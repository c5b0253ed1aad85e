package preflight_test

import (
	"fmt"
	"testing"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

func TestAFilterThatDoesNotParseStopsBothPreflights(t *testing.T) {
	loopback.Servers(t, func(_ *testing.T, n *loopback.Network) {
		filters := []string{"region = 'north", "a, b", "a AS b", "a) OR (1", "1 LIMIT 1", "WHERE a", "-- later"}
		if testing.Short() {
			filters = filters[:1]
		}
		for _, filter := range filters {
			n.Cluster(fmt.Sprintf(`{users: [{name: own, rowFilters: {shop.orders: %q}, grants: [GRANT ALL ON *.*]}]}`, filter))
			n.Fails(job, "rowFilters: the filter of own on shop.orders does not parse")
		}
		n.Cluster(`{users: [{name: own, rowFilters: {shop.orders: {secret: "a,"}}, grants: [GRANT ALL ON *.*]}]}`)
		n.Fails(job, "the filter of a user does not parse")
		n.Cluster(`{users: [{name: own, rowFilters: {shop.orders: "a,"}, grants: [GRANT ALL ON *.*]}], serverSettings: {top_level_domains_path: /lists/, top_level_domains_lists/mine: a.dat},
			pod: {volumes: [{name: lists, emptyDir: {}}], volumeMounts: [{name: lists, mountPath: /lists}], initContainers: [{name: fetch, image: fetch}]}}`)
		n.Fails(job, "does not parse")

		n.Cluster(`{roles: {reader: {}}, users: [{name: own, rowFilters: {shop.orders: "a IN (SELECT a FROM b) -- why"}, grants: [GRANT ALL ON *.*]}]}`)
		n.Passes(job)
		n.Deliver()
		n.Attached("ClickHouseUser", "app", `{rowFilters: {shop.orders: "a,"}}`)
		n.Fails("app-preflight", "the filter of app on shop.orders does not parse")
		n.Attached("ClickHouseUser", "app", `{roles: [raeder]}`)
		n.Fails("app-preflight", "roles: has one that is not among the cluster's")
		n.Attached("ClickHouseUser", "app", `{roles: [reader], rowFilters: {shop.orders: a}}`)
		n.Passes("app-preflight")
	})
}
