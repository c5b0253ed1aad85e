package guard

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// storageFacts decide whether the tables on a volume can be found.
func storageFacts(c *spec.Cluster) []Fact {
	s := &c.Storage
	record := []Fact{{Path: "storage.mode", Value: string(*s.Mode)}}
	if !s.InBucket() {
		return record
	}
	return append(record,
		Fact{Path: "storage.diskType", Value: string(*s.DiskType)},
		Fact{Path: "storage.prefix", Value: s.Prefix},
		Fact{Path: "storage.policyName", Value: s.PolicyName},
		Fact{Path: "objectStore.bucket", Value: c.ObjectStore.Bucket},
		Fact{Path: "objectStore.endpoint", Value: c.ObjectStore.Endpoint})
}

// VolumeRecord returns the storage facts as each volume keeps them, and a line input:old for each former value that a token lets a volume leave.
// A starting server compares this record with the one on its volume. That catches what the stack cannot know, such as a volume from a destroyed stack.
func VolumeRecord(c *spec.Cluster) (record, allowed string) {
	tokens := slices.Clone(c.AllowChanges)
	if *c.Storage.Mode == spec.ModeTiered {
		tokens = append(tokens, Token{"storage.mode", string(spec.ModePVC), string(spec.ModeTiered)}.String())
	}
	tokens = slices.Compact(slices.Sorted(slices.Values(tokens)))
	for _, fact := range storageFacts(c) {
		record += string(fact.Path) + "=" + cmp.Or(fact.Value, none) + "\n"
		spellings := []string{fact.shown(), Fact{Value: cmp.Or(fact.Value, none), Secret: true}.shown()}
		// Other tokens stay out, so that adding or removing one changes nothing in Kubernetes.
		for _, text := range tokens {
			if token, _ := parseToken(text); token.Path == fact.Path && slices.Contains(spellings, token.To) {
				allowed += string(token.Path) + ":" + token.From + "\n"
			}
		}
	}
	return record, allowed
}

// ReadVolumeRecord returns the facts of a record.
func ReadVolumeRecord(record string) map[string]string {
	facts := map[string]string{}
	for line := range strings.Lines(record) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		if facts[key] = value; value == none {
			facts[key] = ""
		}
	}
	return facts
}
