package restore_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/restore"
)

func TestLatestIsRefusedWhereItMayNotBeWhatTheUserMeans(t *testing.T) {
	const first, second, third, successor = "20260101000000-old", "20260102000000-old", "20260103000000-old", "20260104000000-new"
	whole := func(name string, endedAt int64) catalog.Stored {
		return catalog.Stored{Name: name, Base: name, EndedAt: endedAt}
	}
	partial, orphan := whole(third, 300), catalog.Stored{Name: third, Base: "20250101000000-old"}
	partial.IsPartial = true
	sizes := map[string]int64{first: 1000, second: 900, third: 100, successor: 10, "20260105000000-new": 11}
	for _, c := range []struct {
		wanted         string
		all            []catalog.Stored
		chosen, reason string
	}{
		{"latest", []catalog.Stored{whole(first, 100), whole(second, 200)}, second, ""},
		{"1970-01-01T00:03:20Z", []catalog.Stored{whole(first, 100), whole(second, 200)}, first, ""},
		{third, []catalog.Stored{whole(first, 100), partial}, third, ""},
		{"latest", []catalog.Stored{whole(first, 100), partial}, "", third + ", is partial.*include " + third + ` \(ended 1970-01-01T00:05:00Z, partial\), ` + first},
		{"latest", []catalog.Stored{whole(second, 200), whole(third, 300)}, "", "less than half as much as " + second},
		{"latest", []catalog.Stored{whole(second, 200), whole(successor, 400), whole("20260105000000-new", 500)}, "", "less than half as much as " + second},
		{successor, []catalog.Stored{whole(second, 200), whole(successor, 400)}, successor, ""},
		{"latest", []catalog.Stored{whole(first, 100), orphan}, "", "builds on is gone"},
		{"1970-01-01T00:00:01Z", []catalog.Stored{whole(first, 100)}, "", "no complete backup that matches it. The choices include " + first},
		{"latest", nil, "", "has none, so check its URL"},
	} {
		chosen, refusal, err := restore.Choose("backup", c.wanted, c.all, func(b catalog.Stored) (int64, error) { return sizes[b.Name], nil })
		require.NoError(t, err)
		if c.reason == "" {
			assert.Equal(t, []string{c.chosen, ""}, []string{chosen.Name, refusal})
		} else {
			assert.Regexp(t, "^backup: .*"+c.reason, refusal)
		}
	}
}
