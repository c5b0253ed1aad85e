package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

const startScript = spec.ConfigFolder + "pulumi-start.sh"

// startFiles are read by the server's own command, because a restart in place runs no init container.
// ClickHouse ignores them, and a change to them restarts nothing.
func startFiles(c *spec.Cluster) map[string]string {
	const record, allowed = spec.StorageRecordFile, spec.ConfigFolder + "pulumi-allowed.txt"
	files := map[string]string{
		startScript: script("passwords", "start"),
		// Each folder is a ConfigMap of its own, which kubelet delivers in its own time.
		spec.ConfigFolder + "pulumi-task.txt": TaskID, spec.UsersFolder + "pulumi-task.txt": TaskID,
	}
	tokens := slices.Clone(c.AllowChanges)
	if *c.Storage.Mode == spec.ModeTiered {
		tokens = append(tokens, "storage.mode:pvc->tiered")
	}
	tokens = slices.Compact(slices.Sorted(slices.Values(tokens)))
	for _, fact := range c.StorageRecord() {
		files[record] += string(fact.Path) + "=" + cmp.Or(fact.Value, "none") + "\n"
		// Other tokens stay out, so that adding or removing one changes nothing in Kubernetes.
		for _, token := range tokens {
			if strings.HasPrefix(token, string(fact.Path)+":") {
				files[allowed] += token + "\n"
			}
		}
	}
	return files
}
