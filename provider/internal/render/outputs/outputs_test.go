package outputs_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

func TestTheConfigMapSaysWhatTheStatusSays(t *testing.T) {
	r := harness.Built(t, harness.Cluster, `{replicas: 2, tls: {secretName: a}, backup: {schedule: "@daily"},
		objectStore: {bucket: acme, region: us-east-2, auth: {irsa: {roleArn: "arn:aws:iam::123456789012:role/a"}}}}`)
	for key, path := range map[string]string{
		"host": "clickhouse.host", "nativePort": "clickhouse.port", "secure": "clickhouse.secure", "keeperHost": "keeper.host",
		"storageBackupUrl": "storage.backupUrl", "storageRoleArn": "storage.roleArn", "storagePolicyJson": "storage.policyJson",
	} {
		assert.Equal(t, fmt.Sprint(r.At(t, "outputs", "status."+path)), r.At(t, "ConfigMap analytics-contract", "data."+key), key)
	}
}
