package step

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
)

// Log is how a task speaks to whoever runs Pulumi.
type Log interface {
	// Status replaces the one line that is shown during a wait.
	Status(line string)
	// Warn is for what the user should act on.
	Warn(line string)
	// Inform is for what stays in the output, and needs no action.
	Inform(line string)
}

// Run is one run of a task. Its context has the deadline.
type Run struct {
	Kube *live.Kube
	Log  Log
	// IsDiscreet is set if an input is secret. What Kubernetes or a server says could quote it, and is then hidden.
	IsDiscreet bool
	// IsHasty makes the first obstacle final. It is set in a preview, which must not wait.
	IsHasty bool
	// Notes become the Step's output.
	Notes []string

	// owner is the URN of the component. Only a Delete has it.
	owner string
	crew  *crew
	// servers is nil until a task logs in.
	servers *catalog.Servers
	// delivered has the time at which kubelet was last asked to refresh each host's files. replaced has the hosts
	// whose pod this run has deleted.
	delivered map[string]time.Time
	replaced  map[string]bool
}

// logIn returns the cluster's servers, and reads the credentials on first use. until closes the connections when it returns.
func (r *Run) logIn(ctx context.Context, cluster string, isSecure bool) (_ *catalog.Servers, err error) {
	if r.servers != nil && r.servers.Login.IsSecure != isSecure {
		r.logOut()
	}
	if r.servers == nil {
		r.servers, err = catalog.OpenServers(ctx, r.Kube, cluster, isSecure)
	}
	return r.servers, err
}

func (r *Run) logOut() {
	if r.servers != nil {
		r.servers.Close()
		r.servers = nil
	}
}

const (
	// linkPatience is how long a lost connection is retried before the update fails.
	linkPatience = time.Minute
	// quietTime is how long a wait lasts before a status line is shown. Most waits end before anyone could read it.
	quietTime = time.Second
)

// until calls look and runs the actions that it plans, until there is nothing to wait for, an obstacle is final, or time runs out. about is
// a part of the names of the objects involved, and is used to find their warning events.
func (r *Run) until(ctx context.Context, about string, look func() (plan.Plan, error)) error {
	defer r.logOut()
	var last plan.Obstacle
	var shown string
	began := time.Now()
	for since := began; ; {
		round := time.Now()
		p, err := look()
		if err == nil {
			err = r.act(ctx, p.Actions)
		}
		switch {
		case err == nil && p.IsDone():
			if shown != "" {
				r.Log.Status("")
			}
			return nil
		case (ctx.Err() != nil || err != nil && isAboutToEnd(ctx)) && last.What != "":
			// The context ended during this round, so the previous round's obstacle explains more.
			return r.stopped(ctx, last, about, began)
		case err != nil:
			p.WaitsFor = failure(err)
		}
		if p.WaitsFor.What != last.What {
			since = time.Now()
		}
		last = *p.WaitsFor
		if last.IsFinal || r.IsHasty && !last.IsUnderWay || last.Patience > 0 && time.Since(since) >= last.Patience {
			return r.fail(ctx, "", last, about)
		}
		if line := r.describe(last); line != shown && time.Since(began) >= quietTime {
			shown = line
			r.Log.Status(line)
		}
		if last.IsUnderWay && ctx.Err() == nil {
			continue
		}
		// Most changes take the operator a few seconds, so poll quickly at first. On a large cluster, pause for as long as the
		// round took, up to two seconds.
		select {
		case <-time.After(max(min(100*time.Millisecond+time.Since(began)/40, time.Second), min(time.Since(round), 2*time.Second))):
		case <-ctx.Done():
			return r.stopped(ctx, last, about, began)
		}
	}
}

// isAboutToEnd says whether the deadline is so near that client-go may refuse a request for it, before the context itself has ended.
func isAboutToEnd(ctx context.Context) bool {
	deadline, hasOne := ctx.Deadline()
	return hasOne && time.Until(deadline) < 100*time.Millisecond
}

// failure is the obstacle of a look or an action that has failed.
func failure(err error) *plan.Obstacle {
	if own, isOwn := errors.AsType[*obstacleError](err); isOwn {
		return &own.Obstacle
	}
	if errors.Is(err, catalog.ErrNoLogin) {
		return &plan.Obstacle{What: err.Error(), IsFinal: true}
	}
	return &plan.Obstacle{
		What: "The plugin cannot use the Kubernetes API", Detail: err.Error(), Remedy: "Once it can, run pulumi up.", Patience: linkPatience,
		IsFinal: apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) || apierrors.IsInvalid(err),
	}
}

// obstacleError is an error that carries its own Obstacle, which until uses as it is.
type obstacleError struct{ plan.Obstacle }

func (e *obstacleError) Error() string { return e.What }

func (r *Run) stopped(ctx context.Context, o plan.Obstacle, about string, began time.Time) error {
	o.Verdict = ""
	if by, isStopped := errors.AsType[stoppedBy](context.Cause(ctx)); isStopped {
		o.Remedy, o.MayHaveEvent = "", false
		return r.fail(ctx, "Stopped waiting, as "+by.Error()+": ", o, about)
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		o.Remedy, o.MayHaveEvent = "Run pulumi up to go on.", false
		return r.fail(ctx, "Cancelled: ", o, about)
	}
	return r.fail(ctx, fmt.Sprintf("Not ready after %.0f s: ", time.Since(began).Seconds()), o, about)
}

func (r *Run) fail(ctx context.Context, opening string, o plan.Obstacle, about string) error {
	if o.Verdict != "" {
		return errors.New(o.Verdict)
	}
	if noSpace.MatchString(fmt.Sprint(o.Err, o.Detail)) {
		o.Remedy = plan.FullVolume
	}
	if noLogin.MatchString(fmt.Sprint(o.Err, o.Detail)) {
		o.Remedy = "Keeper has closed that path with another login. Give this cluster a keeper.external.root of its own, in a Keeper that is no other cluster's, " +
			"or give it that login in keeper.external.identitySecretRef. If the tree is this cluster's, put back its Secret that ends in -keeper-login."
	}
	sentences := []string{opening + r.describe(o)}
	if o.MayHaveEvent && !r.IsDiscreet {
		if event := catalog.LatestWarning(context.WithoutCancel(ctx), r.Kube, about); event != "" {
			sentences = append(sentences, "The latest warning is about "+sentence(strings.Join(strings.Fields(event), " ")))
		}
	}
	return errors.New(strings.TrimSpace(strings.Join(append(sentences, o.Remedy), " ")))
}

// noSpace matches the errors with which the operating system and ClickHouse report a full disk.
var noSpace = regexp.MustCompile(`No space left on device|NOT_ENOUGH_SPACE|Cannot reserve .*not enough space`)

// noLogin matches the error that ClickHouse reports when an ACL in Keeper denies it access.
var noLogin = regexp.MustCompile(`Coordination(::Exception| error).*Not authenticated`)

const hidden = "(the rest is hidden, as an input is secret)"

// describe is an obstacle as one sentence.
func (r *Run) describe(o plan.Obstacle) string {
	detail := o.Detail
	if o.Err != nil {
		detail = o.Err.Error()
	}
	reported, isServers := errors.AsType[*live.ServerError](o.Err)
	switch {
	case detail == "":
		return sentence(o.What)
	case r.IsDiscreet && isServers && reported.Code != 0:
		return sentence(fmt.Sprintf("%s: Code: %d %s", o.What, reported.Code, hidden))
	case r.IsDiscreet && (isServers || o.Err == nil):
		return sentence(o.What + " " + hidden)
	}
	return sentence(fmt.Sprintf("%s: %.600s", o.What, strings.Join(strings.Fields(detail), " ")))
}

func sentence(text string) string { return strings.TrimRight(text, ". ") + "." }
