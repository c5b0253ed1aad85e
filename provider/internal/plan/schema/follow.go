package schema

import (
	"slices"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
)

// Follow is what an update needs in order to wait for a statement's effect, even if an earlier update sent the statement.
type Follow struct {
	// Query is its id on the server.
	Query string `json:"query,omitempty"`
	// Table is the one that it alters, if any. The rest is as in sqltext.Effect.
	Table     *catalog.Table `json:"table,omitempty"`
	HasSteps  bool           `json:"hasSteps,omitempty"`
	AddsRows  bool           `json:"addsRows,omitempty"`
	MayMutate bool           `json:"mayMutate,omitempty"`
	Merges    bool           `json:"merges,omitempty"`
}

// Syncs returns the statements with which each host catches up with a statement.
func Syncs(f Follow, hosts []catalog.Answer[[]catalog.Replica]) map[string][]string {
	isTouched := map[string]bool{}
	for _, host := range hosts {
		for _, table := range host.Value {
			isTouched[table.Path] = isTouched[table.Path] || f.AddsRows && table.IsWritten || f.Table != nil && table.Stores(*f.Table)
		}
	}
	// Without LIGHTWEIGHT, a host also waits for merges and mutations, and a failing mutation never ends.
	mode := " LIGHTWEIGHT"
	if f.Merges {
		mode = ""
	}
	syncs := map[string][]string{}
	for _, host := range hosts {
		for _, table := range host.Value {
			if isTouched[table.Path] {
				syncs[host.Host] = append(syncs[host.Host], "SYSTEM SYNC REPLICA "+table.Quoted()+mode)
			}
		}
	}
	return syncs
}

// Progress is how far the hosts have got with a statement that alters a table.
type Progress struct {
	// Behind names a host that does not have all of its effect yet.
	Behind string
	// Seen has each mutation that has been seen unfinished so far.
	Seen   []catalog.Mutation
	Broken *BrokenMutation
}

// BrokenMutation is one that has been killed, or whose last try has failed for some Reason.
type BrokenMutation struct {
	Host, Reason string
	IsKilled     bool
}

// Follows reports a statement's progress. seen are its mutations from earlier rounds. A killed mutation vanishes from system.mutations, so
// it is detected by being in seen and on no host.
func Follows(f Follow, seen []catalog.Mutation, hosts []catalog.Answer[catalog.Alters]) Progress {
	p := Progress{Seen: slices.Clone(seen)}
	isThere, isSeen := map[catalog.Mutation]bool{}, map[catalog.Mutation]bool{}
	for _, mutation := range seen {
		isSeen[mutation] = true
	}
	for _, host := range hosts {
		if host.Value.Queued > 0 {
			p.Behind = host.Host
		}
		for _, found := range host.Value.Mutations {
			mutation := catalog.Mutation{Host: host.Host, Table: found.Table, ID: found.ID}
			if isThere[mutation] = true; found.IsDone || !f.MayMutate || !found.IsRecent && !isSeen[mutation] {
				continue
			}
			if p.Behind = host.Host; !isSeen[mutation] {
				p.Seen = append(p.Seen, mutation)
			}
			if found.Failure != "" {
				p.Broken = &BrokenMutation{Host: host.Host, Reason: found.Failure}
			}
		}
	}
	if at := slices.IndexFunc(seen, func(mutation catalog.Mutation) bool { return !isThere[mutation] }); at >= 0 {
		p.Broken = &BrokenMutation{Host: seen[at].Host, IsKilled: true}
	}
	return p
}
