package aws_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

func TestAddressesFollowTheRegion(t *testing.T) {
	for store, want := range map[string][2]string{
		"bucket: acme, region: cn-north-1":    {"https://acme.s3.cn-north-1.amazonaws.com.cn/", `"arn:aws-cn:s3:::acme"`},
		"bucket: acme, region: us-gov-west-1": {"https://acme.s3.us-gov-west-1.amazonaws.com/", `"arn:aws-us-gov:s3:::acme"`},
		"bucket: a.b, region: eu-central-1":   {"https://s3.eu-central-1.amazonaws.com/a.b/", `"arn:aws:s3:::a.b"`},
	} {
		store = `objectStore: {` + store + `, auth: {secretRef: {name: k}}}`
		r := harness.Built(t, harness.Cluster, `{backup: {runId: a}, `+store+`}`)
		assert.Equal(t, want[0]+"backups/obs/analytics", r.At(t, "outputs", "status.storage.backupUrl"))
		assert.Contains(t, r.At(t, "outputs", "status.storage.policyJson"), want[1])

		policy := harness.Built(t, harness.Cluster, `{restore: {url: "`+want[0]+`backups/obs/analytics"}, `+store+`}`).At(t, "outputs", "status.storage.policyJson")
		assert.Contains(t, policy, want[1])
		assert.NotRegexp(t, "Put|Delete", policy, "a restore only reads")
	}
}

func TestAnotherLoginRestartsTheServersAfterThePreflight(t *testing.T) {
	const role = `roleArn: "arn:aws:iam::123456789012:role/a"`
	for before, after := range map[string]string{
		`secretRef: {name: k, revision: 1}`: `secretRef: {name: k, revision: 2}`,
		`irsa: {` + role + `}`:              `podIdentity: {clusterName: a, ` + role + `}`,
	} {
		const keys = `{backup: {runId: a}, objectStore: {bucket: acme, region: us-east-2, auth: {%s}}}`
		a, b := harness.Built(t, harness.Cluster, fmt.Sprintf(keys, before)), harness.Built(t, harness.Cluster, fmt.Sprintf(keys, after))
		assert.NotEqual(t, a.At(t, harness.CHI, harness.PodSpec), b.At(t, harness.CHI, harness.PodSpec))
		assert.NotEqual(t, a.At(t, "Job analytics-bucket-preflight", "spec"), b.At(t, "Job analytics-bucket-preflight", "spec"))
	}
}
