package names_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

func TestTwoResourcesNeverShareTheNameOfAJob(t *testing.T) {
	long := strings.Repeat("a", 40)
	seen := map[string]bool{}
	for _, parent := range []string{"my-cluster", "My_Cluster", "my cluster", long + "1", long + "2", "ü", "é"} {
		name := names.AutoNamedChild(parent, "bucket-preflight")
		assert.Regexp(t, `^[a-z0-9][a-z0-9-]{0,62}$`, name+"-0123abcd", "with the suffix that Pulumi adds")
		assert.False(t, seen[name], name)
		seen[name] = true
	}
	assert.True(t, seen["my-cluster-bucket-preflight"], "a name that suits Kubernetes stays as it is")
}

func TestHostsAreNamedAsTheOperatorNamesThem(t *testing.T) {
	c := &spec.Cluster{Installation: spec.Installation{Name: "a"}, ClusterName: "main-", Shards: 2, Replicas: 2}
	assert.Equal(t, []string{"chi-a-main-0-0", "chi-a-main-0-1", "chi-a-main-1-0", "chi-a-main-1-1"}, names.Hosts(c))
}
