package catalog_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

// The official entrypoint prints this for each key that it looks up and that we do not set.
const entrypointNoise = `Poco::Exception. Code: 1000, e.code() = 0, Not found: logger.errorlog, Stack trace (when copying this message, always include the lines below):

0. Poco::Util::AbstractConfiguration::getString(String const&) const @ 0x0000000014f1b1b2
1. main @ 0x0000000007d0a0c1
 (version 25.8.2.29 (official build))
`

func TestTheReasonOfACrashIsNotTheEntrypointsNoise(t *testing.T) {
	for log, want := range map[string]string{
		"<Error> Application: Code: 76. DB::Exception: Cannot open file /a. (CANNOT_OPEN_FILE), Stack trace (when copying):\n\n0. main\n<Information> Application: shutting down\n": "Code: 76. Cannot open file /a. (CANNOT_OPEN_FILE)",
		"2027.01.01 [ 1 ] {} <Error> Application: filesystem error: in create_directories\n<Information> Application: shutting down\n":                                              "Application: filesystem error: in create_directories",
		"/entrypoint.sh: line 56: cannot create temp file for here-document: Read-only file system\n":                                                                               "/entrypoint.sh: line 56: cannot create temp file for here-document: Read-only file system",
		"": "",
	} {
		assert.Equal(t, want, catalog.ReasonInLog(entrypointNoise+log).Error())
	}
}

func TestTheManagersOfAnInstallationAreTheProvidersThatHaveSetItsTask(t *testing.T) {
	entry := func(manager, second, fields string) string {
		return `{manager: ` + manager + `, time: "2027-01-01T00:00:0` + second + `Z", fieldsV1: {"f:spec": {"` + fields + `": {}}}}, `
	}
	metadata := spec.As[metav1.ObjectMeta](harness.Parse(t, `{managedFields: [`+entry("pulumi-kubernetes-new", "2", "f:taskID")+
		entry("pulumi-kubernetes-old", "1", "f:taskID")+entry("pulumi-kubernetes-user", "3", "f:configuration")+entry("kubectl-edit", "4", "f:taskID")+`]}`))
	assert.Equal(t, []string{"pulumi-kubernetes-new", "pulumi-kubernetes-old"}, catalog.Managers(metadata.ManagedFields))
	assert.Empty(t, catalog.Managers(metadata.ManagedFields[2:]))
}
