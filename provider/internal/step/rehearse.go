package step

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/rehearse"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Rehearse has a server of the new version load the live definitions, before any server of the cluster gets that version.
type Rehearse struct {
	Cluster string `json:"cluster"`
	Image   string `json:"image"`
	Series  string `json:"series"`
	// Compatibility is the setting compatibility of the profile default. Some tables load only under the value for an older ClickHouse
	// version, so a change to it is rehearsed too.
	Compatibility string `json:"compatibility,omitempty"`
	// Job is the name of the preflight Job. The rehearsal's server runs in a copy of it.
	Job string `json:"job"`
	// Tokens are the entries of allowChanges that skip a rehearsal.
	Tokens  []string `json:"tokens,omitempty"`
	RerunOn string   `json:"rerunOn"`
}

// IsDue says whether the cluster exists, and has another image or compatibility.
func (t Rehearse) IsDue(ctx context.Context, k *live.Kube) (bool, error) {
	running, err := catalog.FindInstallation(ctx, k, live.Installations, t.Cluster)
	return t.changes(running), err
}

func (t Rehearse) changes(running *catalog.Installation) bool {
	return running != nil && (imageOf(running) != t.Image || compatibilityOf(running) != t.Compatibility)
}

func compatibilityOf(running *catalog.Installation) string {
	value, _ := running.Spec.Configuration.Profiles[server.CompatibilityPath].(string)
	return value
}

func imageOf(running *catalog.Installation) string {
	for _, container := range running.Spec.Template(0).Spec.Containers {
		if container.Name == spec.ServerContainer {
			return container.Image
		}
	}
	return ""
}

// seriesOf returns the release in an image's tag.
func seriesOf(image string) string {
	tagged, _, _ := strings.Cut(image, "@")
	return spec.Version(tagged[strings.LastIndex(tagged, ":")+1:]).Series().String()
}

// Apply changes nothing on the cluster's servers.
func (t Rehearse) Apply(ctx context.Context, r *Run) error {
	var upgrade rehearse.Upgrade
	var schemas []catalog.Schema
	if err := r.until(ctx, t.Cluster, func() (p plan.Plan, err error) {
		running, err := catalog.FindInstallation(ctx, r.Kube, live.Installations, t.Cluster)
		if !t.changes(running) {
			return p, err
		}
		upgrade = rehearse.Upgrade{From: seriesOf(imageOf(running)), To: t.Series, KeepsImage: imageOf(running) == t.Image}
		schemas, p.WaitsFor, err = t.read(ctx, r, running, upgrade)
		return p, err
	}); err != nil || schemas == nil {
		return err
	}

	stage := &stage{Run: r, cluster: t.Cluster, preflight: t.Job, upgrade: upgrade}
	found, err := stage.perform(ctx, schemas)
	switch {
	case err != nil:
		return err
	case found.failures != nil:
		return errors.New(upgrade.Refusal(found.failures, r.IsDiscreet))
	case found.functions != nil:
		r.Log.Warn(upgrade.FunctionsWarning(found.functions))
	}
	if found.untried != nil {
		r.Log.Warn("The rehearsal has left out " + plan.Some(found.untried) + ", as the servers do not show all of the definition.")
	}
	if !r.IsDiscreet {
		r.Log.Inform(fmt.Sprintf("In a rehearsal, ClickHouse %s has loaded the tables, views and dictionaries: %d in all.", t.Series, found.loaded))
	}
	return nil
}

// read returns the schema of each host that answers. If it returns neither schemas nor an obstacle, the update goes on with no rehearsal.
func (t Rehearse) read(ctx context.Context, r *Run, running *catalog.Installation, upgrade rehearse.Upgrade) (schemas []catalog.Schema, _ *plan.Obstacle, _ error) {
	skip := func(reason string) ([]catalog.Schema, *plan.Obstacle, error) {
		r.Log.Warn("This update is not rehearsed against the tables, as " + reason + ".")
		return nil, nil, nil
	}
	switch isPaused := bool(running.Spec.Stop); {
	case slices.Contains(t.Tokens, upgrade.Token()):
		return skip("allowChanges has " + upgrade.Token())
	case !running.Spec.HasOwnLogin():
		return skip("the plugin has no login to the servers that it adopts")
	case isPaused && upgrade.From == upgrade.To && compatibilityOf(running) == t.Compatibility:
		return skip("the cluster is paused")
	case isPaused:
		return nil, &plan.Obstacle{
			What: upgrade.Input() + ": the cluster is paused, so its tables cannot be read for a rehearsal", IsFinal: true,
			Remedy: "Resume it as it is first, and make this edit in the next update. " + upgrade.WayOut(),
		}, nil
	}
	pods, err := catalog.ReadPods(ctx, r.Kube, catalog.Layout{Name: t.Cluster})
	if err != nil {
		return nil, nil, err
	}
	found := catalog.Workload{Installation: running, Pods: pods}
	answers, err := ask(ctx, r, found, catalog.ReadSchema)
	if err != nil {
		return nil, nil, err
	}
	answered := map[string]bool{}
	for _, answer := range answers {
		if answer.Err == nil {
			schemas, answered[answer.Host] = append(schemas, answer.Value), true
		} else if found.Pod(answer.Host).IsReady() && !hasFailedTable(ctx, r, answer.Host) {
			return nil, &plan.Obstacle{
				What: answer.Host + " cannot list its tables for the rehearsal", Err: answer.Err, Patience: linkPatience,
				Remedy: "Once it can, run pulumi up. " + upgrade.WayOut(),
			}, nil
		}
	}
	// The new version may be the fix for a host that is down, so such a host does not stop the update.
	if schemas == nil {
		return skip("no server can list them")
	}
	if silent := slices.DeleteFunc(found.Hosts(), func(host string) bool { return answered[host] }); len(silent) > 0 {
		r.Log.Warn("The rehearsal leaves out any table that is only on " + plan.Some(silent) + ", where the tables cannot be listed.")
	}
	return schemas, nil, nil
}

// hasFailedTable says whether a table has failed to load on a host. That host may be ready and still unable to list its tables, for example
// after a bad upgrade that this update is undoing.
func hasFailedTable(ctx context.Context, r *Run, host string) bool {
	loading, err := catalog.ReadLoading(ctx, r.servers.Host(host))
	return err == nil && loading.Failed != nil
}
