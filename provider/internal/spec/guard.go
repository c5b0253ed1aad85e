package spec

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// change is one fact that differs between two revisions.
type change struct {
	from, to      Fact
	before, after Facts
}

// Guard returns the changes that would lose data and that no token permits, and warnings about others.
func Guard(before, after Facts, allowChanges []string) (refusals, warnings rule.Problems) {
	permitted := slices.Clone(allowChanges)
	for _, r := range harms {
		from, wasKnown := before[r.fact]
		to, isKnown := after[r.fact]
		if !wasKnown || !isKnown || from.Value == to.Value {
			continue
		}
		c := change{from, to, before, after}
		// Where Keeper follows one of the cluster's inputs, that input's token covers both.
		path := to.Path
		if from.Path != to.Path {
			path = rule.Path(r.fact)
		}
		token := fmt.Sprintf("%s:%s->%s", path, from.shown(), to.shown())
		if harm := r.harm(c); harm != "" && !slices.Contains(permitted, token) {
			permitted = append(permitted, token)
			refusals = append(refusals, rule.Problem{Path: path, Reason: fmt.Sprintf(
				"going from %s to %s %s To do it all the same, add allowChanges: [%q].", from.shown(), to.shown(), harm, token)})
		}
		if r.fact == "version" && isLongUpgrade(c) {
			warnings = append(warnings, rule.Problem{Path: path, Reason: fmt.Sprintf(
				"%s to %s spans more than the twelve months that ClickHouse keeps replicas compatible for, and many defaults change. "+
					"Upgrade in steps, or first set compatibility to the old version in the default profile.", from.shown(), to.shown())})
		}
	}
	return refusals, warnings
}

// Limits says, by resource and input, how far an input that the guard watches can change.
func Limits() map[string]map[string]string {
	// These are no facts: a Job finds that it is too late.
	cluster := map[string]string{"databases[].engine": "No, with no token"}
	for _, input := range []string{"url", "backup", "databases"} {
		cluster["restore."+input] = "Not once it has run"
	}
	keeper, operator := map[string]string{}, map[string]string{}
	for _, h := range harms {
		switch section, input, _ := strings.Cut(h.fact, "."); {
		case section == "operator":
			operator[input] = h.limit
		case h.fact == "keeper":
			cluster["keeper.enabled"], cluster["keeper.external.nodes"] = h.limit, h.limit
		case section == "keeper" && input != "external.root":
			cluster[h.fact], keeper[input] = h.limit, h.limit
		default:
			cluster[h.fact] = h.limit
		}
	}
	for fact := range (&Home{DeletionPolicy: new(Retain)}).guarded().Facts {
		keeper[fact] = cluster[fact]
	}
	return map[string]map[string]string{"ClickHouseCluster": cluster, "ClickHouseKeeper": keeper, "ClickHouseOperator": operator}
}

func isLongUpgrade(c change) bool {
	from, to := Version(c.from.Value).Series(), Version(c.to.Value).Series()
	return (to.Major-from.Major)*12+to.Minor-from.Minor > 12
}

// shown is the value as a token spells it.
func (f Fact) shown() string {
	if f.Secret && f.Value != "" {
		return fmt.Sprintf("sha256-%.6x", sha256.Sum256([]byte(f.Value)))
	}
	return cmp.Or(f.Value, "none")
}

var tokenForm = regexp.MustCompile(`^[A-Za-z][\w.]*:.+->.+$`)

func checkAllowChanges(check *rule.Check, tokens []string) {
	for i, token := range tokens {
		if tokens[i] = strings.Join(strings.Fields(token), ""); !tokenForm.MatchString(tokens[i]) {
			check.On(rule.Path("allowChanges").Index(i)).Refuse(
				`%q is not a token. Copy the one that a refusal prints, such as "shards:3->2".`, token)
		}
	}
}
