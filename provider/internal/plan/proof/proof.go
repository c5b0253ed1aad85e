// Package proof compares parts. Nothing else can make a Proof, and an action that removes data needs one.
package proof

import (
	"cmp"
	"slices"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
)

// Proof says that each of some parts is elsewhere too. The zero value proves nothing.
type Proof struct{ isGiven bool }

// IsGiven says whether it holds.
func (p Proof) IsGiven() bool { return p.isGiven }

// Elsewhere is a table that may have the same parts.
type Elsewhere struct {
	parts []catalog.Part
	// byName is set for another replica, where a part must also have the same name. That distinguishes two
	// parts whose contents are identical.
	byName bool
}

// Replica is the same table on another host.
func Replica(table *catalog.Held) Elsewhere { return Elsewhere{table.Parts, true} }

// Copy is a table that the parts were linked into or from. Parts have other names there, so they are matched by checksum, and identical
// parts must be there as many times.
func Copy(table *catalog.Held) Elsewhere { return Elsewhere{table.Parts, false} }

// All holds if each of some proofs does.
func All(proofs ...Proof) Proof { return Proof{!slices.Contains(proofs, Proof{})} }

// Of compares a table's parts with those of other tables, by checksum. It returns the active parts that it finds nowhere, and the
// proof holds if there are none.
//
// A merge on either side does not prevent a match, as long as the server still has the parts that it merged.
func Of(parts []catalog.Part, others ...Elsewhere) (_ Proof, missing []catalog.Part) {
	own := forestOf(parts)
	lacking := slices.DeleteFunc(own, func(root *node) bool { return !root.IsActive })
	for _, other := range others {
		stock := stockOf(other)
		lacking = slices.DeleteFunc(lacking, stock.take)
	}
	for _, root := range lacking {
		missing = append(missing, root.Part)
	}
	return Proof{missing == nil}, missing
}

// node is a part, with those that it was made from.
type node struct {
	catalog.Part
	sources []*node
}

// forestOf puts each part under the next larger one that contains it.
func forestOf(parts []catalog.Part) (roots []*node) {
	var open []*node
	for _, part := range slices.SortedFunc(slices.Values(parts), func(a, b catalog.Part) int {
		return cmp.Or(cmp.Compare(a.Partition, b.Partition), cmp.Compare(a.Min, b.Min), cmp.Compare(b.Max, a.Max), cmp.Compare(b.Level, a.Level), cmp.Compare(b.Mutation, a.Mutation))
	}) {
		for len(open) > 0 && (part.IsActive || !open[len(open)-1].Contains(part.Range)) {
			open = open[:len(open)-1]
		}
		next := &node{Part: part}
		if len(open) == 0 {
			roots = append(roots, next)
		} else {
			open[len(open)-1].sources = append(open[len(open)-1].sources, next)
		}
		open = append(open, next)
	}
	return roots
}

// isMerged says whether the sources are all that went into the part. A server may have removed some of them already.
func (n *node) isMerged() bool {
	var rows int64
	for _, source := range n.sources {
		if rows += source.Rows; source.Mutation != n.Mutation {
			return false
		}
	}
	return len(n.sources) > 0 && n.sources[0].Min == n.Min && n.sources[len(n.sources)-1].Max == n.Max && rows >= n.Rows
}

// stock has the parts of another table that nothing has been matched with yet.
type stock struct {
	byName bool
	parts  map[[2]string][]*offer
}

// offer is a part in a stock. A merged part has the same rows as its sources, and they must not be matched twice. So isTaken marks a part
// that has been matched, and isTapped marks one with a matched source below it.
type offer struct {
	above             *offer
	isTaken, isTapped bool
}

func stockOf(other Elsewhere) stock {
	s := stock{other.byName, map[[2]string][]*offer{}}
	var add func(n *node, above *offer)
	add = func(n *node, above *offer) {
		own := &offer{above: above}
		s.parts[s.key(n.Part)] = append(s.parts[s.key(n.Part)], own)
		for _, source := range n.sources {
			add(source, own)
		}
	}
	for _, root := range forestOf(other.parts) {
		// An inactive part that no active part contains has been dropped, so it proves nothing.
		if root.IsActive {
			add(root, nil)
		}
	}
	return s
}

func (s stock) key(p catalog.Part) [2]string {
	if s.byName {
		return [2]string{p.Name, p.Checksum}
	}
	return [2]string{p.Partition, p.Checksum}
}

func (o *offer) isFree() bool {
	for above := o; above != nil; above = above.above {
		if above.isTaken {
			return false
		}
	}
	return !o.isTapped
}

// take finds a part in the stock, or else each of its sources.
func (s stock) take(n *node) bool {
	if at := slices.IndexFunc(s.parts[s.key(n.Part)], (*offer).isFree); at >= 0 {
		found := s.parts[s.key(n.Part)][at]
		found.isTaken = true
		for above := found.above; above != nil; above = above.above {
			above.isTapped = true
		}
		return true
	}
	return n.isMerged() && !slices.ContainsFunc(n.sources, func(source *node) bool { return !s.take(source) })
}
