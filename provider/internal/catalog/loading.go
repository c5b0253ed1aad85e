package catalog

import (
	"context"
	"regexp"
	"slices"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
)

// Loading is how far a server is with the tables that it found when it started. It answers queries meanwhile, and also if some have failed.
type Loading struct {
	Pending int
	// Failed names each table or database that has failed, and Reason is the error of the first.
	Failed []string
	Reason error
}

// IsDone says whether everything has loaded.
func (l Loading) IsDone() bool { return l.Pending == 0 && l.Failed == nil }

var (
	loaderVerb = regexp.MustCompile(`^(load|startup) `)
	// quotedDefinition matches the table's definition at the end of its load error. It is removed, as it may hold a password.
	quotedDefinition = regexp.MustCompile(`(?s):? (Cannot attach table|from query) .*`)
	loaderOpening    = regexp.MustCompile(`(?s)^.*?Load job '.*?' failed: `)
	quotedLiteral    = regexp.MustCompile(`(?s)'(?:[^'\\]|\\.)*('|$)`)
)

// ReadLoading does not wait for a table, or ask Keeper.
func ReadLoading(ctx context.Context, server live.SQL) (found Loading, _ error) {
	row, err := live.Row[struct {
		Pending int
		Failed  []string
		Reason  string
	}](ctx, server, live.Query{Text: `SELECT countIf(status = 'PENDING') AS pending, arraySort(groupArrayIf(job, status = 'FAILED')) AS failed,
		argMinIf(ifNull(exception, ''), job, status = 'FAILED') AS reason FROM system.asynchronous_loader`})
	for _, job := range row.Failed {
		found.Failed = append(found.Failed, loaderVerb.ReplaceAllString(job, ""))
	}
	if found.Pending, found.Failed = row.Pending, slices.Compact(found.Failed); found.Failed != nil {
		reason := quotedDefinition.ReplaceAllString(loaderOpening.ReplaceAllString(row.Reason, ""), "")
		found.Reason = live.ParseError(quotedLiteral.ReplaceAllString(reason, "'[hidden]'"))
	}
	return found, err
}
