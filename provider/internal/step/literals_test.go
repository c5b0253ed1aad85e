package step

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
)

func TestAPasswordThatAnErrorFoldsOrCutsIsStillHidden(t *testing.T) {
	for password, padding := range map[string]int{"canary": 0, "canary  with\tspaces": 0, "canary-that-is-cut": 480} {
		err := live.ParseError("Code: 36. DB::Exception: " + strings.Repeat("x", padding) + " denied for " + password)
		shown := hideLiterals(err, "CREATE TABLE t ENGINE = MySQL('host', 'db', 't', 'user', '"+password+"')").Error()
		assert.NotContains(t, shown, "canary")
		assert.Contains(t, shown, "denied for [hidden]")
	}
}
