package mend_test

import (
	"cmp"
	"os"
	"runtime/debug"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/mend"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/model"
)

const stepsOfAStory = 50

// MODEL_STORIES asks for another number of stories.
func TestNoEditsAndFaultsLoseOrDoubleARow(t *testing.T) {
	stories, err := strconv.ParseUint(cmp.Or(os.Getenv("MODEL_STORIES"), "2000"), 10, 64)
	require.NoError(t, err)
	// The stories make much garbage, and keep none.
	defer debug.SetGCPercent(debug.SetGCPercent(2000))
	group, ctx := errgroup.WithContext(t.Context())
	group.SetLimit(2)
	for seed := uint64(0); seed < stories && ctx.Err() == nil; seed++ {
		group.Go(func() error { return model.Story(seed, stepsOfAStory) })
	}
	require.NoError(t, group.Wait())
}

func TestWithoutTheProofTheModelLosesRows(t *testing.T) {
	mend.TakeOutProof(t)
	var err error
	for seed := uint64(0); seed < 100 && err == nil; seed++ {
		err = model.Story(seed, stepsOfAStory)
	}
	require.Error(t, err)
	require.Regexp(t, "^seed \\d+: .*(has lost the only copy|only a replica that goes has)", err.Error())
}
