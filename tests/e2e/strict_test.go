package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

func TestEveryRenderedObjectPassesStrictValidation(t *testing.T) {
	slow(t)
	p := newProgramWithOperator(t, `{}`)
	delete(p.Resources, "analytics")
	p.Outputs = nil
	p.Up() // for the operator's CRDs

	folder, files := t.TempDir(), stack.New(t)
	files.Run("config", "set", "kubernetes:renderYamlToDirectory", folder)
	cluster := files.Add("analytics", "ClickHouseCluster", `{}`)
	cluster.Properties = stack.Example(t, "signoz", "observability", p.namespace, "${appNamespace}", p.namespace, "${storageClassName}", "standard").Resources["analytics"].Properties
	cluster.Set(`{operator: null, replicas: 2, zones: [a, b], tls: {secretName: a, required: true}, monitoring: {enabled: true}, replicateSqlUsers: true,
		objectStore: {bucket: abc, region: us-east-2, auth: {irsa: {roleArn: "arn:aws:iam::123456789012:role/a"}}},
		backup: {schedule: "0 2 * * *", runId: a}, restore: {url: "s3://abc/old"}, databases: [{name: a, engine: Replicated}], quotas: {q: {duration: 1}},
		admin: {passwordSecretRef: {name: a, key: b}}, service: {type: NodePort, ipFamilyPolicy: PreferDualStack},
		keeper: {pod: {tolerations: [{operator: Exists}]}}}`)
	validate := func(least int) {
		files.Up()
		paths, err := filepath.Glob(folder + "/1-manifest/*")
		require.NoError(t, err)
		assert.GreaterOrEqual(t, len(paths), least)
		p.kubectl("apply", "--server-side", "--force-conflicts", "--dry-run=server", "--validate=strict", "--warnings-as-errors", "--filename", folder+"/1-manifest")
	}
	validate(22)
	files.Add("app", "ClickHouseUser", `{cluster: "${analytics.ref}", grants: [GRANT ALL ON *.*]}`)
	files.Add("tables", "ClickHouseSchema", `{cluster: "${analytics.ref}", statements: [SELECT 1]}`)
	validate(27)
}
