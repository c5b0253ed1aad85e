package step

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/rehearse"
)

// outcome is what a rehearsal has found.
type outcome struct {
	loaded              int
	failures, functions []rehearse.Failure
	untried             []string
}

// trialLanes is how many statements run at once. Each goes through the Kubernetes API, so network latency can be most of its time.
const trialLanes = 8

// loadSchemas runs a whole rehearsal on an empty server. It fails only if the server is lost.
func loadSchemas(ctx context.Context, connect func() *live.Server, schemas []catalog.Schema) (found outcome, _ error) {
	lanes := make([]live.SQL, trialLanes)
	for i := range lanes {
		server := connect()
		defer server.Close()
		lanes[i] = server
	}
	has, err := catalog.ReadAbilities(ctx, lanes[0])
	if err != nil {
		return found, err
	}
	script := rehearse.Write(schemas, has)
	found = outcome{loaded: len(script.Dictionaries) + len(script.Tables), untried: script.Untried}
	databases, err := runTrials(ctx, lanes, script.Databases)
	if err != nil {
		return found, err
	}
	if found.functions, err = runTrials(ctx, lanes, script.Functions); err != nil {
		return found, err
	}
	// One definition can depend on another, such as a column on a dictionary. So retry the failed ones until a round loads nothing new.
	for pending := slices.Concat(script.Dictionaries, script.Tables); ; {
		failures, err := runTrials(ctx, lanes, pending)
		if err != nil || len(failures) == len(pending) {
			found.failures = slices.Concat(script.Lacking, databases, failures)
			return found, err
		}
		pending = nil
		for _, failure := range failures {
			pending = append(pending, failure.Trial)
		}
	}
}

// runTrials tries each once, and returns those that the server has refused.
func runTrials(ctx context.Context, lanes []live.SQL, trials []rehearse.Trial) (failures []rehearse.Failure, _ error) {
	var mutex sync.Mutex
	var taken atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for _, lane := range lanes {
		group.Go(func() error {
			for at := taken.Add(1) - 1; at < int64(len(trials)); at = taken.Add(1) - 1 {
				refusal, err := runTrial(ctx, lane, trials[at])
				if err != nil {
					return fmt.Errorf("while it loaded %s: %w", trials[at].Subject, err)
				}
				if refusal != nil {
					mutex.Lock()
					failures = append(failures, rehearse.Failure{Trial: trials[at], Err: refusal})
					mutex.Unlock()
				}
			}
			return nil
		})
	}
	err := group.Wait()
	return failures, err
}

// A server answers with this code when it is short of memory, which is no fault of the definition at hand.
const memoryLimitExceeded = 241

func runTrial(ctx context.Context, server live.SQL, trial rehearse.Trial) (refusal *live.ServerError, _ error) {
	send := func(statement string) error {
		// Match a starting server, which loads its definitions under the profile default and with no limit on their length.
		return server.Exec(ctx, live.Query{Text: statement, IsUsers: true, Settings: map[string]string{
			"query_id": catalog.Tag + rand.Text(), "max_query_size": "268435456", "log_queries": "0", "fsync_metadata": "0",
		}})
	}
	err := send(trial.Statement)
	refusal, isRefused := errors.AsType[*live.ServerError](err)
	switch {
	case isRefused && refusal.Code == memoryLimitExceeded:
		return nil, errors.New("it has run out of memory")
	case isRefused:
		return refusal, nil
	case err != nil || trial.Release == "":
		return nil, err
	}
	// If the server refuses to detach the table, that only costs memory, so it is not a failure.
	err = send(trial.Release)
	if _, isRefused := errors.AsType[*live.ServerError](err); isRefused {
		return nil, nil
	}
	return nil, err
}
