package restore_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

func TestEveryJobAndServerUsesAStoreWithAPrivateCAAndTheBucketInTheHostName(t *testing.T) {
	loopback.Slow(t)
	const storage = `{storage: {mode: s3, size: 1Gi, cache: {size: 100Mi}}}`
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.StartPrivateStore()
		const backups = `{backup: {schedule: "@daily", retention: {keepLast: 1}, drill: {schedule: "@daily"}}}`
		n.Cluster(`{objectStore: {bucket: bucket, endpoint: "https://s3.test:9900", addressing: virtualHosted, auth: {secretRef: {name: keys}}}}`, backups)
		n.Fails("analytics-bucket-preflight", "objectStore.ca: the store's certificate is not trusted")
		n.Cluster(`{objectStore: {bucket: bucket, endpoint: "https://s3.test:9900", addressing: virtualHosted, ca: {secretName: store-ca}, auth: {secretRef: {name: keys}}}}`, backups)
		n.Fails("analytics-bucket-preflight", "objectStore.ca: the Secret or its key is missing")

		n.Up(loopback.PrivateStore, storage, backups)
		n.Passes("analytics-bucket-preflight")
		n.Passes("analytics-verify")
		n.Query("CREATE TABLE events ENGINE = MergeTree ORDER BY number AS SELECT number FROM numbers(100)")
		assert.Regexp(t, "^s3", n.Query("SELECT any(disk_name) FROM system.parts WHERE table = 'events'"))
		first := n.BackUp()
		assert.Contains(t, n.Passes("analytics-backup", loopback.NoRetry), "Deleted "+first)
		require.Len(t, n.Backups(), 1)
		n.Passes("analytics-drill")

		n.Wipe()
		n.Up(loopback.PrivateStore, `{restore: {url: "https://bucket.s3.test:9900/backups/obs/analytics"}, storage: {mode: s3, size: 1Gi, prefix: second, cache: {size: 100Mi}}}`)
		n.Passes("analytics-restore")
		assert.Equal(t, "4950", n.Query("SELECT sum(number) FROM events"))
	})
}
