package schema

import (
	"slices"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
)

var (
	// neverBegun are the error codes with which the server has not touched any table: a syntax error, a wrong setting, a failed login,
	// too many queries, or no session.
	neverBegun = []int{62, 115, 164, 202, 372, 373, 452, 516}
	// turnedDown are the codes with which the server has rejected a statement before changing anything, provided that
	// the statement has only one step.
	turnedDown = []int{
		10, 16, 46, 47, 50, 56, 60, 81, 192, 478, 479, 511, 669, 701, // something that it names is unknown
		15, 57, 82, 493, // it exists already
		20, 344, 455, // the wrong number of columns, or a feature that is off
		139, 225, 497, // no Keeper is configured, or a right is missing
	}
	// wrongDefinition are the codes for a bad argument, type, key or TTL. An insert can also get them for one row,
	// after other rows have been written.
	wrongDefinition = []int{36, 42, 43, 44, 48, 53, 70, 80, 119, 450, 524}
)

// HadNoEffect says whether an error proves that a statement has changed nothing, so that it can run again.
func HadNoEffect(statement Mark, err *live.ServerError) bool {
	switch {
	case err.IsFromWork:
		return false
	case statement.HasSteps:
		return slices.Contains(neverBegun, err.Code)
	}
	return slices.Contains(neverBegun, err.Code) || slices.Contains(turnedDown, err.Code) || !statement.AddsRows && slices.Contains(wrongDefinition, err.Code)
}

// Account returns the entry that closes a claim, with the outcome of each statement according to the trace. None of them may still be
// running. The caller must give the entry its name.
func Account(open Entry, trace catalog.Trace) Entry {
	closing := Entry{Database: open.Database, Owner: open.Owner, Closes: open.Name}
	for i, mark := range open.Claim.Marks {
		// Statements are sent one by one, and none after one that has failed.
		switch end, wasStarted := trace.Ends[mark.Query]; {
		case end.IsFinished:
			closing.Done = append(closing.Done, mark)
			continue
		case end.Err != nil && HadNoEffect(mark, end.Err), !wasStarted && trace.IsComplete:
		case end.Err != nil, trace.IsComplete:
			closing.Unknown = []Mark{mark}
		default:
			closing.Unknown = open.Claim.Marks[i:]
		}
		break
	}
	return closing
}
