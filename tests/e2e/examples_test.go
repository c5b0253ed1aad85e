package e2e

import (
	"testing"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

// useExample gives the cluster the inputs that an example gives its own, in the test's namespaces.
func (p *program) useExample(name string, replacements ...string) {
	example := stack.Example(p.t, name, append(replacements, "observability", p.namespace)...)
	p.Resources["analytics"], p.Outputs = example.Resources["analytics"], example.Outputs
	p.cluster = p.Resources["analytics"]
}

func TestThePlatformAndApplicationExamples(t *testing.T) {
	slow(t)
	p := newProgram(t, `{}`)
	shop := p.newApplication()
	p.useExample("platform")
	p.Up()
	example := stack.Example(t, "application", "namespace: shop", "namespace: "+shop.namespace)
	example.Resources["platform"] = shop.Resources["platform"]
	shop.Resources, shop.Outputs = example.Resources, example.Outputs
	shop.Run("up", "--yes")

	shop.from("clickhouse").answers("", "INSERT INTO orders VALUES (now(), 9.5, 'NZ')")
	p.from("analytics-user-dashboards").answers("9.5\tNZ", "SELECT total, country FROM orders")
}
