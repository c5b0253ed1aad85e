package step

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
)

// User is a ClickHouseUser of a cluster, which may belong to another stack.
type User struct {
	Cluster string `json:"cluster"`
	Name    string `json:"name"`
}

// find returns the cluster's installation and its pods. There are no pods if the installation is gone or paused.
func (u User) find(ctx context.Context, k *live.Kube) (found catalog.Workload, err error) {
	found.Installation, err = catalog.FindInstallation(ctx, k, live.Installations, u.Cluster)
	if err == nil && found.Installation != nil && !found.Installation.Spec.Stop {
		found.Pods, err = catalog.ReadPods(ctx, k, catalog.Layout{Name: u.Cluster})
	}
	return found, err
}

// ask calls read on every running server.
func ask[T any](ctx context.Context, r *Run, found catalog.Workload, read func(context.Context, live.SQL) (T, error)) ([]catalog.Answer[T], error) {
	if len(found.Pods) == 0 {
		return nil, nil
	}
	servers, err := r.logIn(ctx, found.Installation.Name, found.Installation.Spec.RequiresTLS())
	if err != nil {
		return nil, err
	}
	return catalog.Ask(ctx, servers, found.Running(found.Hosts()), read), nil
}

func (u User) noCluster(namespace string) error {
	return fmt.Errorf("cluster: there is no cluster %s in namespace %s. Bring it up first. If it is gone for good, run pulumi destroy --refresh", u.Cluster, namespace)
}

// Review runs before the user's file is written. It fails if the installation is missing, because the patch would create one. owner
// identifies this resource. If the resource has been given a new user name, the old user is about to be removed, so Review also fails if a
// view has that user as its DEFINER.
func (u User) Review(ctx context.Context, r *Run, owner string) error {
	defer r.logOut()
	found, err := u.find(ctx, r.Kube)
	if err != nil {
		return err
	}
	if found.Installation == nil {
		return u.noCluster(r.Kube.Namespace)
	}
	for former, itsOwner := range found.Installation.UserOwners() {
		if itsOwner == owner && former != u.Name {
			problem, err := neededAsDefiner(ctx, r, found, former)
			if problem != "" {
				return errors.New("name: " + problem)
			}
			return err
		}
	}
	return nil
}

func neededAsDefiner(ctx context.Context, r *Run, found catalog.Workload, user string) (string, error) {
	answers, err := ask(ctx, r, found, catalog.ReadDefiners)
	return plan.NeededDefiner([]string{user}, answers), err
}

// CheckFilters fails if the user could see a row that its filters hide. It warns of a filter whose table does not exist.
func (u User) CheckFilters(ctx context.Context, r *Run) (warnings []string, _ error) {
	err := r.until(ctx, u.Cluster, func() (p plan.Plan, _ error) {
		found, err := u.find(ctx, r.Kube)
		if err != nil {
			return p, err
		}
		answers, err := ask(ctx, r, found, catalog.ReadFiltering)
		for _, answer := range answers {
			if answer.Err != nil && p.IsDone() {
				p.WaitsFor = &plan.Obstacle{What: answer.Host + " cannot list its row filters", Err: answer.Err, Patience: downPatience, Remedy: mendHosts}
			}
			leaks, idle := plan.FilterFaults(answer.Value, []string{u.Name})
			if warnings = append(warnings, idle...); leaks != nil {
				p.WaitsFor = leaking(leaks[0])
			}
		}
		return p, err
	})
	return warnings, err
}

// UserLoaded waits until the servers have loaded a revision of the user. The user's connection Secret is updated straight
// after this Step, and not before.
type UserLoaded struct {
	User
	TaskID string `json:"taskID"`
	// Applied changes when an update undoes a hand edit.
	Applied string `json:"applied"`
}

// Apply implements the task.
func (u UserLoaded) Apply(ctx context.Context, r *Run) error {
	return r.until(ctx, u.Cluster, func() (plan.Plan, error) {
		_, p, err := u.look(ctx, r)
		return p, err
	})
}

func (u UserLoaded) look(ctx context.Context, r *Run) (catalog.Workload, plan.Plan, error) {
	found, err := u.find(ctx, r.Kube)
	switch {
	case err != nil:
		return found, plan.Plan{}, err
	case found.Installation == nil:
		return found, plan.Plan{WaitsFor: &plan.Obstacle{What: u.noCluster(r.Kube.Namespace).Error(), IsFinal: true}}, nil
	case bool(found.Installation.Spec.Stop):
		return found, plan.Plan{}, nil
	}
	answers, err := ask(ctx, r, found, func(ctx context.Context, server live.SQL) (bool, error) {
		mark, err := catalog.ReadUserMark(ctx, server, u.Name)
		return strings.HasSuffix(mark, u.TaskID), err
	})
	return found, plan.Logins(found, answers, "has not loaded the user"), err
}

// UserSettled waits until every host has the user, and the operator is done. Its Delete comes before the user is removed.
type UserSettled UserLoaded

// Apply implements the task.
func (u UserSettled) Apply(ctx context.Context, r *Run) error {
	return r.until(ctx, u.Cluster, func() (plan.Plan, error) {
		found, p, err := UserLoaded(u).look(ctx, r)
		if err != nil || !p.IsDone() || bool(found.Installation.Spec.Stop) {
			return p, err
		}
		for _, host := range found.Installation.Hosts() {
			if !found.Pod(host).RunsServer() {
				return plan.Plan{WaitsFor: &plan.Obstacle{What: host + " does not answer"}}, nil
			}
		}
		// Wait for the reconcile to end. If the user were removed before then, the operator would see the spec that it last completed, and
		// keep the user. The status is read again here, because the first reading is older than the hosts' answers.
		now, err := catalog.FindInstallation(ctx, r.Kube, live.Installations, u.Cluster)
		if now != nil && now.Status.Status == "InProgress" {
			p.WaitsFor = &plan.Obstacle{What: "The operator is still at work on the cluster", Remedy: "Run pulumi up again, or raise timeout."}
		}
		// An installation without the engines role also lacks the user directory for the restrictive policies. The cluster's update that
		// adds both then creates the policies.
		if err == nil && p.IsDone() && found.Installation.Spec.DefinesEngines() {
			p = restrictFilters(ctx, r.servers, found.Installation.Hosts(), u.Name)
		}
		return p, err
	})
}

// Delete refuses to remove a user that a view runs as.
func (u UserSettled) Delete(ctx context.Context, r *Run) error {
	defer r.logOut()
	found, err := u.find(ctx, r.Kube)
	if err != nil {
		return err
	}
	problem, err := neededAsDefiner(ctx, r, found, u.Name)
	if problem != "" {
		return errors.New(problem)
	}
	return err
}

// Logout is deleted after the user's file has been removed, and waits until no server takes that login.
type Logout struct{ User }

// Delete implements the task.
func (l Logout) Delete(ctx context.Context, r *Run) error {
	return r.until(ctx, l.Cluster, func() (plan.Plan, error) {
		found, err := l.find(ctx, r.Kube)
		// If the installation still has the file, another resource has taken the user over.
		if err != nil || len(found.Running(found.Hosts())) == 0 || found.Installation.UserOwners()[l.Name] != "" {
			return plan.Plan{}, err
		}
		answers, err := ask(ctx, r, found, func(ctx context.Context, server live.SQL) (bool, error) {
			mark, err := catalog.ReadUserMark(ctx, server, l.Name)
			return mark == "", err
		})
		return plan.Logins(found, answers, "still lets the user "+l.Name+" log in"), err
	})
}
