package mend

import (
	"testing"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/proof"
)

// TakeOutProof has the planners take the parts of any table to be in any other that they name, until the test ends.
func TakeOutProof(t *testing.T) {
	prove = func(parts []catalog.Part, others ...proof.Elsewhere) (proof.Proof, []catalog.Part) {
		if len(others) > 0 {
			return proof.Of(nil)
		}
		return proof.Of(parts)
	}
	t.Cleanup(func() { prove = proof.Of })
}
