package catalog

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
)

// StatefulSet is as much of one as the plugin reads.
type StatefulSet struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Replicas *int
		Template corev1.PodTemplateSpec
	}
}

// Replicas is 0 for a host that has been stopped.
func (s *StatefulSet) Replicas() int {
	if s.Spec.Replicas == nil {
		return 1
	}
	return *s.Spec.Replicas
}

// State changes with each edit of the StatefulSet, and so whenever its server may have been started.
func (s *StatefulSet) State() string { return fmt.Sprint(s.UID, "-", s.Generation) }

// NodeAffinity is that of its pod, or nil.
func (s *StatefulSet) NodeAffinity() *corev1.NodeAffinity {
	if affinity := s.Spec.Template.Spec.Affinity; affinity != nil {
		return affinity.NodeAffinity
	}
	return nil
}

// ReadSets lists the StatefulSets of an installation.
func ReadSets(ctx context.Context, k *live.Kube, l Layout) ([]*StatefulSet, error) {
	return live.List[*StatefulSet](ctx, k, live.StatefulSets, l.selector())
}

// ReadUsedBytes adds up what a server keeps on its volume. The file system's own figure would count whatever shares it.
func ReadUsedBytes(ctx context.Context, host live.SQL) (int64, error) {
	row, err := live.Row[struct{ Used int64 }](ctx, host, live.Query{Text: `
		WITH (SELECT groupArray(name) FROM system.disks WHERE startsWith(path, '/var/lib/clickhouse') AND NOT is_remote) AS own
		SELECT sum(bytes) AS used FROM (
			SELECT bytes_on_disk AS bytes FROM system.parts WHERE has(own, disk_name)
			UNION ALL SELECT bytes_on_disk FROM system.detached_parts WHERE has(own, disk)
			UNION ALL SELECT ifNull(total_bytes, 0) FROM system.tables WHERE database IN ` + ownDatabases + ` AND notEmpty(data_paths) AND NOT match(engine, 'MergeTree$|View$')
			UNION ALL SELECT toUInt64(value) FROM system.metrics WHERE metric = 'FilesystemCacheSize')`})
	return row.Used, err
}

// ReadMadeOnDisk names the users, roles and other access entities that SQL has made and that are stored on a host's own volume.
func ReadMadeOnDisk(ctx context.Context, host live.SQL) ([]string, error) {
	row, err := live.Row[struct{ Names []string }](ctx, host, live.Query{Params: map[string]string{"disk": OnDisk}, Text: `
		SELECT groupArray(concat('the ', kind, ' ', name)) AS names FROM (
			SELECT 'user' AS kind, name, storage FROM system.users UNION ALL SELECT 'role', name, storage FROM system.roles
			UNION ALL SELECT 'row policy', name, storage FROM system.row_policies UNION ALL SELECT 'quota', name, storage FROM system.quotas
			UNION ALL SELECT 'settings profile', name, storage FROM system.settings_profiles) WHERE storage = {disk:String}`})
	return row.Names, err
}

// ReadTreeID returns the id of the tree in Keeper that a server uses. It is the same value as live.Tree.ID.
func ReadTreeID(ctx context.Context, host live.SQL) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, contactLimit)
	defer cancel()
	row, err := live.Row[struct{ ID string }](ctx, host, live.Query{
		Text: "SELECT maxIf(concat(toString(czxid), '-', toString(toUnixTimestamp(ctime))), name = 'clickhouse') AS id FROM system.zookeeper WHERE path = '/'",
	})
	return row.ID, err
}
