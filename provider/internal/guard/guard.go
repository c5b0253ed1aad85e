// Package guard refuses an edit that would lose data. It compares the facts of two revisions, and a token permits one change.
package guard

import (
	"fmt"
	"slices"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// change is one fact that differs between two revisions.
type change struct {
	fact          string
	from, to      Fact
	before, after Facts
}

// Refusal is a harmful change, and the token that would permit it.
type Refusal struct {
	Token Token
	Harm  string
}

// Refusals is an error that lists each harmful change with its token.
type Refusals []Refusal

func (rs Refusals) Error() string {
	var problems rule.Problems
	for _, r := range rs {
		problems = append(problems, rule.Problem{Path: r.Token.Path, Reason: fmt.Sprintf(
			"going from %s to %s %s To do it all the same, add allowChanges: [%q].", r.Token.From, r.Token.To, r.Harm, r.Token)})
	}
	return problems.Error()
}

// Review returns the changes that would lose data and that no token permits, and warnings about others.
func Review(before, after Facts, allowChanges []string) (refusals Refusals, warnings rule.Problems) {
	for _, r := range harms {
		from, wasKnown := before[r.fact]
		to, isKnown := after[r.fact]
		if r.fact == rollbackFact && !wasKnown {
			// A cluster from before this input existed, or one that is being adopted, has run without it.
			from, wasKnown = Fact{Path: to.Path}, true
		}
		if !wasKnown || !isKnown || from.Value == to.Value {
			continue
		}
		c := change{r.fact, from, to, before, after}
		// If Keeper inherits an input from the cluster, both facts have the same path, so one token permits both changes.
		token := Token{to.Path, from.shown(), to.shown()}
		if from.Path != to.Path {
			token.Path = rule.Path(r.fact)
		}
		if harm := r.harm(c); harm != "" && !slices.Contains(allowChanges, token.String()) {
			refusals = refusals.with(Refusal{token, harm})
		}
		if r.fact == versionFact {
			warnings = append(warnings, upgradeWarnings(c)...)
		}
	}
	return refusals, warnings
}

// ReviewExisting compares the inputs with an installation that is being adopted, and so has no revision. found has the facts of each of its hosts.
func ReviewExisting(found []map[string]string, inputs Inputs, marks *rule.Marks) (all Refusals) {
	if marks.Unknown.Touches("allowChanges") {
		return nil
	}
	for _, values := range found {
		before, after := Facts{}, Facts{}
		for key, fact := range inputs.Known(marks) {
			if value, isFound := values[key]; isFound {
				before[key], after[key] = Fact{Value: value, Path: fact.Path, Secret: fact.Secret}, fact
			} else if key == rollbackFact {
				after[key] = fact
			}
		}
		refusals, _ := Review(before, after, inputs.AllowChanges)
		for _, refusal := range refusals {
			all = all.with(refusal)
		}
	}
	return all
}

// with adds a refusal, unless its token is listed already.
func (rs Refusals) with(refusal Refusal) Refusals {
	if slices.ContainsFunc(rs, func(r Refusal) bool { return r.Token == refusal.Token }) {
		return rs
	}
	return append(rs, refusal)
}
