package access_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

// asApp runs statements as the user app, until one fails.
func asApp(n *loopback.Network, statements []string) error {
	for _, statement := range statements {
		_, err := n.Ask(0, fmt.Sprintf("INSERT INTO FUNCTION url('http://10.0.0.10:8123/?user=app&password=password', RawBLOB, 'sql String') "+
			"SETTINGS http_max_tries = 1 SELECT unhex('%x')", statement))
		if err != nil {
			return err
		}
	}
	return nil
}

func TestTheManualsGrantsAreEnoughAndEachIsNeeded(t *testing.T) {
	text, err := os.ReadFile("../../../../docs/users.md")
	require.NoError(t, err)
	grants := harness.Matches(`("[^"]+")`, harness.Matches(`(?m)^ +grants: (.*)`, string(text))[0])
	statements := harness.Matches(`(?m)^(\w[^;]+);`, harness.Matches("(?s)```sql\n(.*?)```", string(text))[0])
	require.NotEmpty(t, statements)

	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		const shards = `{shards: 2, keeper: {replicas: 1, version: "25.8.2"}, databases: [{name: events, engine: Replicated}]}`
		n.Up(shards)
		try := func(grants, statements []string) error {
			n.Cluster(shards, `{users: [{name: app, password: password, grants: [`+strings.Join(grants, ", ")+`]}]}`)
			n.Deliver()
			on(t, n, both, "SYSTEM RELOAD CONFIG")
			return asApp(n, statements)
		}
		recreate := func() {
			on(t, n, both, "DROP DATABASE IF EXISTS events SYNC", "CREATE DATABASE events")
		}
		recreate()
		require.NoError(t, try(grants, statements))
		for i, grant := range grants {
			recreate()
			require.ErrorContains(t, try(slices.Delete(slices.Clone(grants), i, i+1), statements), "Not enough privileges", grant)
		}

		// The examples have a Replicated database, which needs no ON CLUSTER.
		on(t, n, both, "DROP DATABASE events SYNC")
		n.Passes("analytics-databases")
		example, err := os.ReadFile("../../../../examples/eks/Pulumi.yaml")
		require.NoError(t, err)
		plain := strings.Split(strings.ReplaceAll(strings.Join(statements, ";"), " ON CLUSTER cluster", ""), ";")
		assert.NoError(t, try(harness.Matches(`("GRANT [^"]+")`, string(example)), plain))
	})
}
