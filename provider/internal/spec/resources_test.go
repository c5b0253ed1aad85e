package spec_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

func TestADefaultGivesWayToWhatIsAskedFor(t *testing.T) {
	type amounts = map[string]spec.Quantity
	defaults := spec.Resources{Requests: amounts{"cpu": "10m", "memory": "128Mi"}, Limits: amounts{"cpu": "1", "memory": "1Gi"}}
	given := spec.Resources{Requests: amounts{"cpu": "2"}, Limits: amounts{"memory": "100Mi", "ephemeral-storage": "1Gi"}}
	assert.Equal(t, &spec.Resources{
		Requests: amounts{"cpu": "2", "memory": "100Mi"}, Limits: amounts{"cpu": "2", "memory": "100Mi", "ephemeral-storage": "1Gi"},
	}, given.Over(defaults))
}
