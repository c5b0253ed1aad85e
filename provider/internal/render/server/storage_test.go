package server_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

func TestAnInsertReachesTheBucketAndTheCache(t *testing.T) {
	loopback.Engines(t, func(t *testing.T, n *loopback.Network) {
		n.StartStore()
		n.Up(loopback.Store, `{storage: {mode: s3, size: 1Gi, cache: {size: 100Mi}}}`)
		n.Query("CREATE TABLE events ENGINE = MergeTree ORDER BY number AS SELECT number FROM numbers(1000)")
		assert.NotEmpty(t, n.Objects())
		assert.Equal(t, "1", n.Query("SELECT count() > 0 FROM system.filesystem_cache"))
	})
}

func TestEverySystemLogIsTrimmedAndStaysOutOfTheBucket(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.StartStore()
		n.Up(loopback.Store, `{storage: {mode: s3, size: 1Gi, cache: {size: 100Mi}}}`)
		require.NoError(t, n.FlushLogs())
		assert.Equal(t, "1\t[]", n.Query(`SELECT count() > 10, groupArrayIf(name, storage_policy != 'default' OR engine_full NOT LIKE '%toIntervalDay(14)%')
			FROM system.tables WHERE database = 'system' AND engine = 'MergeTree'`))
		assert.Empty(t, n.Objects())
	})
}
