package rehearse

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/sqltext"
)

// TokenPrefix starts the entry of allowChanges that skips a rehearsal.
const TokenPrefix = "rehearsal:"

// Upgrade is a change of the servers' image, or of the setting compatibility.
type Upgrade struct {
	// From and To are releases, such as 24.8.
	From, To string
	// KeepsImage is set if only the setting compatibility changes.
	KeepsImage bool
}

// Input names what has been edited.
func (u Upgrade) Input() string {
	if u.KeepsImage {
		return "rollbackTo or compatibility"
	}
	return "version"
}

// Token skips its rehearsal.
func (u Upgrade) Token() string { return TokenPrefix + u.From + "->" + u.To }

// WayOut ends the remedy of each rehearsal that fails.
func (u Upgrade) WayOut() string {
	return fmt.Sprintf("To go on with no rehearsal, add allowChanges: [%q].", u.Token())
}

// Failure is a definition that the server has refused.
type Failure struct {
	Trial
	Err *live.ServerError
}

// mostExplained keeps the error readable. The others are only named, as many usually fail for one reason.
const (
	mostExplained = 10
	mostNamed     = 100
)

// Refusal is the error of a rehearsal that has failures. With isDiscreet it has only the code of each, as a server may quote a secret input.
func (u Upgrade) Refusal(failures []Failure, isDiscreet bool) string {
	failures = slices.SortedStableFunc(slices.Values(failures), func(a, b Failure) int { return cmp.Compare(a.Subject, b.Subject) })
	failures = slices.CompactFunc(failures, func(a, b Failure) bool { return a.Subject == b.Subject })
	lines := []string{fmt.Sprintf("%s: after this edit, ClickHouse %s would not load these, so no server has been touched:", u.Input(), u.To)}
	var others []string
	for i, failure := range failures {
		if i < mostExplained {
			lines = append(lines, "    "+failure.Subject+": "+failure.Reason(isDiscreet))
		} else if i < mostNamed {
			others = append(others, failure.Subject)
		}
	}
	if len(failures) > mostNamed {
		others = append(others, fmt.Sprintf("and %d more", len(failures)-mostNamed))
	}
	if others != nil {
		lines = append(lines, "    Also "+strings.Join(others, ", "))
	}
	return strings.Join(append(lines, "Change or drop each on the servers as they are now, and run pulumi up. "+u.WayOut()), "\n")
}

// FunctionsWarning is for functions that CREATE FUNCTION refuses. A server that starts checks them less, and loses no table over one.
func (u Upgrade) FunctionsWarning(failures []Failure) string {
	var subjects []string
	for _, failure := range failures {
		subjects = append(subjects, failure.Subject)
	}
	slices.Sort(subjects)
	return fmt.Sprintf("ClickHouse %s cannot create %s. It may have a built-in function of the same name.", u.To, plan.Some(subjects))
}

// Reason is the server's error, with no string of the definition in it.
func (f Failure) Reason(isDiscreet bool) string {
	if isDiscreet && f.Err.Code != 0 {
		return fmt.Sprintf("Code: %d (the rest is hidden, as an input is secret)", f.Err.Code)
	}
	return (&live.ServerError{Code: f.Err.Code, Message: sqltext.WithoutStrings(f.Err.Message, f.Statement)}).Error()
}
