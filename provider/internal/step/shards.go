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

// lossOf reports the data on the running shards that would be removed. staying is the number of shards that remain.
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

// RefuseLateRows checks once more that the shards about to be removed are empty. The guard allowed the removal because they were, but that
// may have been before a long backup, or in an earlier update that then failed.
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
