package step

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/restore"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/sqltext"
)

// Restore fills an empty cluster from a backup, once. With TakesOver it also starts the consumers and other
// objects that the restore held back.
type Restore struct {
	restore.Wanted
	URL      string `json:"url"`
	Backup   string `json:"backup"`
	IsSecure bool   `json:"isSecure,omitempty"`

	// keys are the access key id and secret key, for a URL that the servers have no configured credentials for.
	keys []string
}

// Restored is the outcome of a ClickHouseRestore. It is the first of its Step's notes, as JSON.
type Restored struct {
	BackupName string
	Rows       map[string]int64
}

// ParseRestored splits those notes into the outcome and the warnings.
func ParseRestored(notes []string) (outcome Restored, warnings []string) {
	if len(notes) == 0 || json.Unmarshal([]byte(notes[0]), &outcome) != nil {
		return Restored{}, notes
	}
	return outcome, notes[1:]
}

// Apply implements the task.
func (t Restore) Apply(ctx context.Context, r *Run) error {
	changes, end := r.startChanges(ctx, t.Name)
	defer end()
	s := restoring{Restore: t, changer: changes, memory: restore.NewMemory(rand.Text()), earlier: map[string]*catalog.Restoring{}}
	return r.until(ctx, t.Prefix, func() (plan.Plan, error) {
		o, err := s.round(ctx)
		if o != nil {
			o = s.discreet(*o)
		}
		return plan.Plan{WaitsFor: o}, err
	})
}

type restoring struct {
	Restore
	*changer
	memory    *restore.Memory
	earlier   map[string]*catalog.Restoring
	blueprint *restore.Blueprint
}

func refused(text string) *plan.Obstacle {
	return &plan.Obstacle{What: strings.TrimSuffix(text, "."), IsFinal: true}
}

// discreet removes the bucket's keys from a server's error. If an input is secret, it also moves a message that may name tables
// into Detail, where it is hidden.
func (s *restoring) discreet(o plan.Obstacle) *plan.Obstacle {
	if reported, isServers := errors.AsType[*live.ServerError](o.Err); isServers {
		reported.Message = sqltext.Without(reported.Message, s.keys...)
	}
	if s.IsDiscreet && !s.IsWhole() {
		o.What, o.Detail = "The restore is not complete", o.What
	}
	return &o
}

func (s *restoring) round(ctx context.Context) (*plan.Obstacle, error) {
	hosts, o, err := s.look(ctx)
	if o != nil || err != nil {
		return o, err
	}
	progress := s.Progress(hosts)
	switch {
	case progress.Refusal != "":
		return refused(progress.Refusal), nil
	// An earlier run finished the restore. If this run has a blueprint it goes on instead, as its final record may be on only some hosts.
	case progress.IsOver && s.blueprint == nil:
		s.Notes = progress.Notes
		return nil, nil
	case s.blueprint == nil, progress.Begun != nil && *progress.Begun != s.blueprint.Begun:
		if o := s.draw(ctx, hosts[0], progress); o != nil {
			return o, nil
		}
		// Reading a large backup takes a while, so the hosts are looked at again.
		return &plan.Obstacle{What: "Restoring backup " + s.blueprint.BackupName, IsUnderWay: true}, nil
	case progress.Begun == nil:
		nodes, err := catalog.ReadNodes(ctx, s.servers.Host(hosts[0].Host), s.blueprint.Paths(hosts))
		if err != nil {
			return &plan.Obstacle{What: hosts[0].Host + " cannot reach Keeper", Err: err}, nil //nolint:nilerr // it is waited for
		}
		if refusal := s.blueprint.Check(hosts, nodes); refusal != "" {
			return refused(refusal), nil
		}
	}
	p := s.blueprint.Next(hosts, s.memory)
	if p.WaitsFor == nil {
		if s.Notes = s.blueprint.Warnings(hosts); !s.IsWhole() {
			s.Notes = append([]string{asJSON(Restored{s.blueprint.BackupName, s.blueprint.Rows})}, s.Notes...)
		}
		s.Log.Inform("Backup " + s.blueprint.BackupName + " is restored.")
	}
	s.perform(ctx, p.Actions)
	return p.WaitsFor, nil
}

func (s *restoring) look(ctx context.Context) (hosts []restore.Host, _ *plan.Obstacle, _ error) {
	found, err := User{Cluster: s.Name}.find(ctx, s.Kube)
	if err != nil {
		return nil, nil, err
	}
	if found.Installation == nil {
		return nil, refused(User{Cluster: s.Name}.noCluster(s.Kube.Namespace).Error()), nil
	}
	if o := awaitWhole(found, s.Hosts()); o != nil {
		return nil, o, nil
	}
	if o, err := s.begin(ctx, found.Installation); o != nil || err != nil {
		return nil, o, err
	}
	servers, err := s.logIn(ctx, s.Name, s.IsSecure)
	if err != nil {
		return nil, nil, err
	}
	hosts = catalog.Each(s.Hosts(), func(host string) (*catalog.Restoring, error) {
		return catalog.ReadRestoring(ctx, servers.Host(host), s.earlier[host])
	})
	for _, h := range hosts {
		s.earlier[h.Host] = h.Value
	}
	return hosts, restore.Unready(hosts, s.memory), nil
}

// awaitWhole waits for every host to be ready. A host on a new volume is not ready until the cluster's update has filled it.
func awaitWhole(found catalog.Workload, hosts []string) *plan.Obstacle {
	for _, host := range hosts {
		if !found.Pod(host).IsReady() {
			return &plan.Obstacle{What: host + " is not ready", Remedy: "Run pulumi up in the cluster's stack, and then here.", MayHaveEvent: true}
		}
	}
	return nil
}

// draw chooses the backup, unless an earlier run has chosen it. It then reads the backup and makes the blueprint of the restore.
func (s *restoring) draw(ctx context.Context, first restore.Host, progress restore.Progress) *plan.Obstacle {
	shelf := catalog.Shelf{URL: s.URL, Keys: s.keys, KnowsHive: spec.Version(first.Value.Version).AtLeast(24, 8, 0), Host: s.servers.Host(first.Host)}
	unreadable := func(err error) *plan.Obstacle {
		return &plan.Obstacle{What: "Could not read the backups", Err: err, Patience: 5 * time.Second, Remedy: "Check " + s.Input("url") + ", and that the cluster's login to the store may list and read it."}
	}
	all, err := shelf.List(ctx)
	if err != nil {
		return unreadable(err)
	}
	begun := *cmp.Or(progress.Begun, &restore.Begun{BackupName: s.Backup, Nonce: rand.Text(), At: first.Value.Now})
	if progress.Begun != nil && !slices.ContainsFunc(all, func(b catalog.Stored) bool { return b.Name == begun.BackupName }) {
		remedy := "Name another in " + s.Input("backup") + ". " + restore.Choices(all)
		if progress.IsFilled {
			remedy = "Remove restore, and create what it has held back yourself"
		}
		return refused(fmt.Sprintf("%s: backup %s, which this restore has begun with, is gone. %s", s.Input(""), begun.BackupName, remedy))
	}
	chosen, refusal, err := restore.Choose(s.Input("backup"), begun.BackupName, all, func(b catalog.Stored) (int64, error) { return shelf.Weigh(ctx, b) })
	var backup *catalog.Backup
	if begun.BackupName = chosen.Name; refusal == "" && err == nil {
		backup, err = shelf.Read(ctx, chosen)
	}
	if refusal == "" && err == nil {
		s.blueprint, refusal = restore.Draw(s.Wanted, begun, shelf, backup)
	}
	switch {
	case err != nil:
		return unreadable(err)
	case refusal != "":
		return refused(refusal)
	}
	return nil
}

// perform has each host run its actions in order, and all hosts at once.
func (s *restoring) perform(ctx context.Context, actions []restore.Action) {
	errs := make([]error, len(actions))
	catalog.Each(s.Hosts(), func(host string) (any, error) {
		for i, a := range actions {
			for _, statement := range a.Statements {
				if a.Host == host && errs[i] == nil {
					errs[i] = hideLiterals(s.send(ctx, host, statement), statement.Text)
				}
			}
		}
		return nil, nil
	})
	s.memory.Tell(actions, errs)
}
