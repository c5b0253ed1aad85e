package relocate

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Overflows says why a host's data would not fit in the wanted size, or is empty. A server needs some room to merge and to write its logs.
func (v Volumes) Overflows(host string, used int64) string {
	size, needed := resource.MustParse(v.Size), used+used/9
	if size.Value() >= needed {
		return ""
	}
	const mebibyte = 1 << 20
	return fmt.Sprintf("storage.size: %s holds %d MiB, which would not fit in %s with a tenth to spare. Use %dMi or more, or delete data first", host, used/mebibyte, v.Size, needed/mebibyte+1)
}

// Strands returns a refusal that names what a host would lose if it were filled from a peer, or "" if it would lose nothing. It needs a close look at both.
func Strands(host string, own, peer *catalog.Holdings, madeBySQL []string) string {
	has := map[catalog.Table]bool{}
	for _, each := range slices.Concat(peer.Tables, peer.Functions) {
		has[each.Table] = true
	}
	lost := slices.Clone(madeBySQL)
	for _, t := range slices.Concat(own.Tables, own.Functions) {
		isDetached := slices.ContainsFunc(t.Detached, func(part catalog.DetachedPart) bool { return part.Reason == "" })
		switch {
		case t.Path == "" && t.Engine != "Distributed" && t.Engine != "Buffer" && (t.HasRows || t.Rows() > 0):
			lost = append(lost, "the rows of "+t.String())
		case isDetached:
			lost = append(lost, "the detached parts of "+t.String())
		case !has[t.Table] && !t.IsInner() && !spec.IsOwnDatabase(t.Database):
			lost = append(lost, t.String())
		}
	}
	if len(lost) == 0 {
		return ""
	}
	return fmt.Sprintf("zones: %s would be filled from another replica, and only it has %s. Set replicateTables: true in an update of its own, "+
		"copy or drop whatever is left, and then change zones", host, plan.Some(lost))
}
