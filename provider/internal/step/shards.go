package step

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
)

// lossOf asks the shards that run, and that are not among the first few.
func (r *Run) lossOf(ctx context.Context, servers *catalog.Servers, running catalog.Layout, staying int) plan.Loss {
	var leaving [][]catalog.Answer[[]catalog.Content]
	for shard := staying; shard < running.Shards; shard++ {
		leaving = append(leaving, catalog.Ask(ctx, servers, running.Shard(shard), catalog.ReadContents))
	}
	loss := plan.LossOf(leaving)
	if r.IsDiscreet && !loss.IsNone {
		loss.Text = "they may hold rows " + hidden
	}
	return loss
}

// RefuseLateRows is the last look at shards that are about to go. The guard has let them go because they were empty,
// but that may have been before a long backup, or in an earlier update that then failed.
func RefuseLateRows(ctx context.Context, r *Run, wanted catalog.Layout, allowChanges []string) error {
	found, err := catalog.FindInstallation(ctx, r.Kube, live.Installations, wanted.Name)
	if err != nil || found == nil || !found.Spec.HasOwnLogin() {
		return err
	}
	running := wanted
	running.Shards, running.Replicas = found.Spec.Counts()
	token := guard.Token{Path: "shards", From: strconv.Itoa(running.Shards), To: strconv.Itoa(wanted.Shards)}
	if running.Shards <= wanted.Shards || slices.Contains(allowChanges, token.String()) {
		return nil
	}
	servers, err := r.logIn(ctx, wanted.Name, found.Spec.RequiresTLS())
	if err != nil {
		return err
	}
	defer r.logOut()
	if loss := r.lossOf(ctx, servers, running, wanted.Shards); !loss.IsNone {
		return fmt.Errorf("shards: the shards that would be removed are not empty: %s. Move the rows to another shard, and stop writing there. "+
			"To remove them all the same, add allowChanges: [%q]", loss.Text, token)
	}
	return nil
}
