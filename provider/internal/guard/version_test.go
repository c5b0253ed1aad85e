package guard_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/state"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

func TestAnUpgradeSaysWhenThereIsNoWayBack(t *testing.T) {
	of := func(keys string) guard.Facts {
		return state.Facts(revision(t, harness.Cluster, harness.With(t, harness.Cluster, harness.Parse(t, keys))).Get("facts"))
	}
	before := of(`{version: "24.8.4"}`)
	for keys, warns := range map[string]bool{
		`{version: "25.8.2"}`: true, `{version: "25.8.2", rollbackTo: "25.3"}`: true,
		`{version: "25.8.2", rollbackTo: "24.8"}`: false, `{version: "25.8.2", rollbackTo: "24.8.4"}`: false, `{version: "24.8.14"}`: false, `{version: "24.3"}`: false,
	} {
		_, warnings := guard.Review(before, of(keys), nil)
		if assert.Equal(t, warns, len(warnings) == 1, keys); warns {
			assert.Regexp(t, `^version: there is no way back from 25.8.2 to 24.8.4.* add rollbackTo: "24.8.4"`, fmt.Sprint(warnings[0]))
		}
	}
}

func TestRollbackToComesTooLateForAClusterThatHasNoRecordOfIt(t *testing.T) {
	before := guard.Facts{"version": {Value: "25.8.2", Path: "version"}}
	after := guard.Facts{"version": before["version"], "rollbackTo": {Value: "24.8", Path: "rollbackTo"}}
	refusals, _ := guard.Review(before, after, nil)
	require.Len(t, refusals, 1)
	assert.Equal(t, "rollbackTo:none->24.8", refusals[0].Token.String())

	adopt := func(version string) guard.Refusals {
		return guard.ReviewExisting([]map[string]string{{"version": version}}, guard.Inputs{Facts: after}, &rule.Marks{})
	}
	assert.Equal(t, refusals, adopt("25.8.2"))
	assert.Empty(t, adopt("24.8.4"))
}
