package plan_test

import (
	"io"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
)

func TestAHostThatDoesNotAnswerIsNotTakenToHaveNoViews(t *testing.T) {
	answers := []catalog.Answer[[]catalog.Definer]{{Host: "first"}, {Host: "second", Err: io.EOF}}
	assert.Empty(t, plan.NeededDefiner([]string{"app"}, answers[:1]))
	assert.Contains(t, plan.NeededDefiner([]string{"app"}, answers), "second does not answer")
}
