package mend

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/proof"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// prove is a variable so that a test can show what happens without it.
var prove = proof.Of

// holdsNothing returns the proof that a table may be dropped because it is empty. For a table with rows, the proof is not given.
func holdsNothing(t *held) proof.Proof {
	given, _ := prove(t.Parts)
	if t.HasRows {
		return proof.Proof{}
	}
	return given
}

// With these a copy never merges, so its checksums stay as they are, and no TTL deletes its rows.
const frozen = ", max_bytes_to_merge_at_max_space_in_pool = 0, max_number_of_merges_with_ttl_in_pool = 0, max_replicated_merges_in_queue = 0"

var engineName = regexp.MustCompile(`^(\w+)(?:\((\)?))?`)

// replicated gives a plain engine a path of its own in Keeper.
func replicated(engine string) string {
	match := engineName.FindStringSubmatch(engine)
	end := ")"
	if strings.HasSuffix(match[0], "(") {
		end = ", "
	}
	return "Replicated" + match[1] + "('/clickhouse/tables/{uuid}/{shard}', '{replica}'" + end + engine[len(match[0]):]
}

// likeness returns the definition of an empty table with the structure of t, so that it can take t's parts.
func likeness(t *held, name catalog.Table, uuid string, isReplicated bool, comment string) *held {
	made := &held{Table: name, UUID: uuid, Engine: strings.TrimPrefix(t.Engine, "Replicated"), EngineFull: t.PlainEngine(), Comment: comment}
	if isReplicated {
		made.Engine, made.EngineFull = "Replicated"+made.Engine, replicated(made.EngineFull)
	}
	// The MergeTree syntax from before 2018 has no SETTINGS clause to add to.
	if strings.Contains(made.EngineFull, " SETTINGS ") {
		made.EngineFull += frozen
	}
	columns, _ := t.Columns()
	made.Definition = fmt.Sprintf("CREATE TABLE %s UUID %s%s ENGINE = %s COMMENT %s", quoted(name), live.Literal(uuid), columns, made.EngineFull, live.Literal(comment))
	return made
}

var outsideWords = regexp.MustCompile(`\W`)

// asideName names the table in which t's rows are set aside. The name includes a digest of the parts, so that rows set aside earlier are never overwritten.
func asideName(t *held) catalog.Table {
	var parts []string
	for _, p := range t.Active() {
		parts = append(parts, p.Name+p.Checksum)
	}
	slices.Sort(parts)
	return catalog.Table{Database: spec.AsideDatabase, Name: fmt.Sprintf("%.100s_%.8s", outsideWords.ReplaceAllString(t.String(), "_"), digest(t.Table, t.UUID, parts))}
}

func partitionsOf(parts []catalog.Part) (ids []string) {
	for _, p := range parts {
		ids = append(ids, p.Partition)
	}
	return slices.Compact(slices.Sorted(slices.Values(ids)))
}

// secure returns the proof that a table may be dropped. If some parts exist nowhere else, it returns the next actions that set them aside instead.
func (h *Host) secure(t *held, m *Memory, others ...proof.Elsewhere) (proof.Proof, []Action) {
	name := asideName(t)
	aside := h.get(name)
	if aside != nil {
		others = append(slices.Clone(others), proof.Copy(aside))
	}
	given, missing := prove(t.Parts, others...)
	// A part that was detached as "ignored" is covered by another part, so it need not be kept.
	detached := where(t.Detached, func(p catalog.DetachedPart) bool { return p.Reason != "ignored" })
	switch {
	case given.IsGiven() && detached == nil:
		return given, nil
	case aside == nil:
		return proof.Proof{}, append(h.open(spec.AsideDatabase),
			h.run(Other, "stop the merges of", t.Table, "SYSTEM STOP MERGES "+quoted(t.Table)), h.create(likeness(t, name, m.uuid(h.Name, name), false, t.String())))
	case missing != nil:
		return proof.Proof{}, []Action{h.link(t.Table, name, batch(partitionsOf(missing)))}
	}
	shift := h.run(Shift, "set aside the detached parts of", t.Table)
	for _, p := range detached {
		shift.Parts = append(shift.Parts, p.Folder, strings.Replace(p.Folder, storeOf(t), storeOf(aside), 1))
	}
	return proof.Proof{}, []Action{shift}
}

// storeOf is the part of a path on a disk that tells one table from another.
func storeOf(t *held) string { return fmt.Sprintf("/store/%.3s/%s/", t.UUID, t.UUID) }

// dispose removes a table, once its rows are elsewhere or set aside.
func (h *Host) dispose(t *held, m *Memory, others ...proof.Elsewhere) []Action {
	if t.HasRows && t.Engine != "Buffer" {
		return append(h.open(spec.AsideDatabase), h.rename(t.Table, asideName(t)))
	}
	given, actions := h.secure(t, m, others...)
	if actions == nil {
		return []Action{h.drop(t, given)}
	}
	return actions
}

// byPartition holds a table's active parts, by partition id.
type byPartition map[string][]catalog.Part

func activeOf(tables ...*held) byPartition {
	all := byPartition{}
	for _, t := range tables {
		for _, p := range t.Active() {
			all[p.Partition] = append(all[p.Partition], p)
		}
	}
	return all
}

// covers says whether these parts include p, or a part that p was merged or mutated into.
// It compares block ranges, so it shows that a replica has caught up, but is no proof that allows a drop.
func (all byPartition) covers(p catalog.Part) bool {
	return slices.ContainsFunc(all[p.Partition], func(own catalog.Part) bool {
		return own.Contains(p.Range) && own.Mutation >= p.Mutation && (own.Name != p.Name || own.Checksum == p.Checksum)
	})
}

// reaches says whether the replicas have a part, or the parts that it was merged from. It is for a part of which only the name is known.
func (all byPartition) reaches(name string) bool {
	wanted := catalog.RangeOf(name)
	has := func(block int64) bool {
		return slices.ContainsFunc(all[wanted.Partition], func(own catalog.Part) bool { return own.Min <= block && block <= own.Max })
	}
	return wanted.Partition == "" || has(wanted.Min) && has(wanted.Max)
}
