package server_test

import (
	"fmt"
	"testing"

	"github.com/beevik/etree"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

func TestUsersTextStaysText(t *testing.T) {
	r := harness.Built(t, harness.Cluster, `{
		serverSettings: {display_name: "</display_name><path>&amp; ${x}"},
		systemLogs: {tables: {query_log: {settings: {a: "it's \\ </engine>"}}, text_log: {settings: {a: "x', disk = 'y"}}}}}`)
	assert.Equal(t, "</display_name><path>&amp; ${x}", r.At(t, harness.CHI, "spec.configuration.settings.display_name"), "the operator escapes it")
	assert.Equal(t, `a = 'x\', disk = \'y'`, r.At(t, harness.CHI, `spec.configuration.settings["text_log/settings"]`))

	text := func(child, file, element string) string {
		document := etree.NewDocument()
		require.NoError(t, document.ReadFromString(r.At(t, child, file).(string)))
		return document.FindElement(element).Text()
	}
	assert.Contains(t, text(harness.CHI, `spec.configuration.files["config.d/system-logs.xml"]`, "//query_log/engine"), `a = 'it\'s \\ </engine>'`)
	assert.Equal(t, "</display_name><path>&amp; ${x}",
		text("ConfigMap analytics-preflight", `data["config.d_chop-generated-settings.xml"]`, "//display_name"))
}

func TestOnlyLogsOfThatVersionAreConfigured(t *testing.T) {
	const ttl = `spec.configuration.settings["%s/ttl"]`
	old, recent := harness.Built(t, harness.Cluster, `{version: "25.3"}`), harness.Built(t, harness.Cluster, `{}`)
	assert.NotNil(t, old.At(t, harness.CHI, fmt.Sprintf(ttl, "latency_log")))
	assert.Nil(t, recent.At(t, harness.CHI, fmt.Sprintf(ttl, "latency_log")))
	assert.Nil(t, old.At(t, harness.CHI, fmt.Sprintf(ttl, "background_schedule_pool_log")))
	assert.NotNil(t, recent.At(t, harness.CHI, fmt.Sprintf(ttl, "background_schedule_pool_log")))
}

func TestTheStockClusterIsLeftAloneOnceClickHouseIsMended(t *testing.T) {
	for version, want := range map[string]bool{"25.3": true, "25.8.3.66": true, "25.8.4": false, "25.8": false, "26.1.1": false} {
		file := harness.Built(t, harness.Cluster, `{replicas: 2, version: "`+version+`"}`).At(t, harness.CHI, `spec.configuration.files["config.d/02-pulumi-ddl-hosts.xml"]`)
		assert.Equal(t, want, file != nil, version)
	}
}
