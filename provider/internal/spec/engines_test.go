package spec_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

func TestEnginesFollowFromGrantsHoweverTheyAreWritten(t *testing.T) {
	const postgres, azure = "MaterializedPostgreSQL", "AzureQueue DeltaLakeAzure IcebergAzure"
	for _, c := range []struct {
		grants       string
		creates, all bool
		has, lacks   string
	}{
		{grants: "GRANT SELECT, INSERT ON events.*", lacks: "S3Queue"},
		{grants: "GRANT SELECT(create, `all`) ON events.t"},
		{grants: "GRANT CREATE ROW POLICY, CREATE USER ON *.*"},
		{grants: "GRANT ALL ON events.*", creates: true, lacks: "S3Queue Executable"},
		{grants: "GRANT ALL ON `*.*`.*", creates: true, lacks: "S3Queue"},
		{grants: "grant\r\n\tcreate_table\ton events.*", creates: true},
		{grants: "GRANT CREATE TEMPORARY TABLE ON *.*", creates: true},
		{grants: "GRANT SELECT ON a.*, CREATE VIEW ON b.*, POSTGRES ON *.*", creates: true, has: postgres, lacks: azure},
		{grants: "GRANT ALL PRIVILEGES ON *.* -- everything", creates: true, all: true, has: "S3Queue Kafka Executable " + azure, lacks: "MergeTree Log"},
		{grants: "GRANT ALL ON *.*; REVOKE AZURE ON *.*; REVOKE TABLE ENGINE ON Executable", creates: true, all: true, has: postgres, lacks: "Executable " + azure},
		{grants: "GRANT TABLE ENGINE ON *; REVOKE SOURCES ON *.*", all: true, has: "Executable", lacks: "S3Queue Kafka"},
		{grants: "GRANT ALL ON *.*; REVOKE ALL ON *.*; GRANT SELECT ON a.*", creates: true, all: true, lacks: "S3Queue Executable"},
		{grants: "GRANT READ, WRITE ON Azure; GRANT READ ON S3", has: azure, lacks: "S3Queue"},
		{grants: "GRANT SOURCES ON *.*; REVOKE WRITE ON S3", has: azure, lacks: "S3Queue Executable"},
		{grants: "GRANT TABLE ENGINE ON `Join`", has: "Join", lacks: "Set"},
	} {
		rights := spec.EngineRightsOf(strings.Split(c.grants, ";"))
		engines := slices.Collect(maps.Keys(rights.Engines))
		assert.Equal(t, []bool{c.creates, c.all}, []bool{rights.CreatesTables, rights.HasAll}, c.grants)
		assert.Subset(t, engines, strings.Fields(c.has), c.grants)
		for engine := range strings.FieldsSeq(c.lacks) {
			assert.NotContains(t, engines, engine, c.grants)
		}
	}
}

func TestOnlyWhatMayBePassedOnIsAndAnOldServerGetsNoEngine(t *testing.T) {
	rights := spec.EngineRightsOf([]string{"GRANT CREATE, POSTGRES, HDFS ON *.* WITH GRANT OPTION", "REVOKE GRANT OPTION FOR HDFS ON *.*"})
	assert.Equal(t, []string{"GRANT pulumi_engines", "GRANT TABLE ENGINE ON `IcebergHDFS`", "GRANT TABLE ENGINE ON `MaterializedPostgreSQL` WITH GRANT OPTION"},
		rights.Statements("25.8.2"))
	assert.Equal(t, []string{"GRANT pulumi_engines"}, rights.Statements("24.3.18"))
}
