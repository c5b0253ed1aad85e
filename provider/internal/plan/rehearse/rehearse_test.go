package rehearse_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/rehearse"
)

var has = catalog.Abilities{
	DatabaseEngines: []string{"Atomic"}, TableFunctions: []string{"s3"}, Policies: []string{"default"},
	TableEngines: []string{"MergeTree", "ReplicatedMergeTree", "ReplicatedSummingMergeTree", "Kafka", "Unheard"},
}

func schema(definitions ...string) (s catalog.Schema) {
	for _, text := range definitions {
		s.Tables = append(s.Tables, catalog.Defined{Table: catalog.Table{Database: "d", Name: "t"}, Engine: "LiveView", Text: text})
	}
	return s
}

// sql spares the cases their backquotes.
func sql(text string) string { return strings.ReplaceAll(text, "~", "`") }

func TestNothingThatReachesOutsideIsSent(t *testing.T) {
	for _, c := range [][2]string{
		{"TABLE d.t (~n~ UInt8) ENGINE = Kafka SETTINGS kafka_sasl_password = 'canary'", "(~n~ UInt8) ENGINE = Null"},
		{"TABLE d.t (~n~ UInt8) ENGINE = Unheard('canary')", "(~n~ UInt8) ENGINE = Null"},
		{"TABLE d.t (~n~ UInt8) AS s3('canary')", "(~n~ UInt8) ENGINE = Null"},
		{"TABLE d.t (~n~ UInt8) ENGINE = ReplicatedSummingMergeTree('canary:/t', 'r', n) ORDER BY n", "(~n~ UInt8) ENGINE = SummingMergeTree(n) ORDER BY n"},
		{
			"TABLE d.t (~n~ Date) ENGINE = MergeTree ORDER BY n TTL n TO DISK 'canary', n + 1 SETTINGS disk = disk(endpoint = 'canary'), index_granularity = 1",
			"(~n~ Date) ENGINE = MergeTree ORDER BY n TTL n + 1 SETTINGS index_granularity = 1",
		},
		{"TABLE d.t (~n~ Date) ENGINE = MergeTree ORDER BY n TTL n TO VOLUME 'canary' SETTINGS storage_policy = 'canary'", "(~n~ Date) ENGINE = MergeTree ORDER BY n"},
		{"TABLE d.t (~n~ Date) ENGINE = MergeTree ORDER BY n SETTINGS storage_policy = 'default'", "SETTINGS storage_policy = 'default'"},
		{"DICTIONARY d.t (~source~ UInt64) PRIMARY KEY source SOURCE(HTTP(URL 'canary)')) LAYOUT(FLAT())", "PRIMARY KEY source SOURCE(NULL()) LAYOUT(FLAT())"},
		{"MATERIALIZED VIEW d.t REFRESH EVERY 1 HOUR TO d.canary (~n~ UInt8) DEFINER = canary SQL SECURITY DEFINER AS SELECT 1", "' (~n~ UInt8) AS SELECT 1"},
	} {
		script := rehearse.Write([]catalog.Schema{schema(sql("CREATE " + c[0]))}, has)
		trials := slices.Concat(script.Dictionaries, script.Tables)
		require.Len(t, trials, 1, c[0])
		assert.True(t, strings.HasSuffix(trials[0].Statement, sql(c[1])), trials[0].Statement)
		assert.NotContains(t, trials[0].Statement, "canary")
	}
}

func TestAnEngineThatIsGoneFailsWithNoTrial(t *testing.T) {
	s := schema(sql("CREATE TABLE d.t (~n~ UInt8) ENGINE = Gone"), sql("CREATE TABLE d.t (~n~ UInt8) AS gone()"), sql("CREATE LIVE VIEW d.t (~n~ UInt8) AS SELECT 1"))
	s.Databases = append(s.Databases, struct{ Name, Engine string }{"d", "MaterializedMySQL"})
	script := rehearse.Write([]catalog.Schema{s, s}, has)
	var reasons []string
	for _, failure := range script.Lacking {
		reasons = append(reasons, failure.Reason(true))
	}
	assert.Equal(t, []string{
		"it has no database engine MaterializedMySQL", "it has no table engine Gone", "it has no table function gone", "it has no table engine LiveView",
	}, reasons)
	assert.Empty(t, script.Tables)
}

func TestEachDistinctDefinitionIsTriedOnce(t *testing.T) {
	on := func(path, key string) catalog.Schema {
		return schema(sql("CREATE TABLE d.t (~n~ UInt8) ENGINE = ReplicatedMergeTree('" + path + "', 'r') ORDER BY " + key))
	}
	trials := rehearse.Write([]catalog.Schema{on("/0", "n"), on("/0", "n"), on("/1", "n"), on("/1", "-n")}, has).Tables
	require.Len(t, trials, 2)
	assert.Equal(t, trials[0].Subject, trials[1].Subject)
	assert.NotEqual(t, trials[0].Release, trials[1].Release, "they need two names on one server")
}

func TestAnInnerTableIsNamedAfterItsView(t *testing.T) {
	s := schema(sql("CREATE TABLE d.t (~n~ UInt8) ENGINE = MergeTree ORDER BY n"), sql("CREATE MATERIALIZED VIEW d.t (~n~ UInt8) ENGINE = MergeTree ORDER BY n AS SELECT 1"))
	s.Tables[0].Name, s.Tables[1].UUID = ".inner_id.abc", "abc"
	assert.Equal(t, "the inner table of d.t", rehearse.Write([]catalog.Schema{s}, has).Tables[0].Subject)
}

func TestAKeyThatStaysHiddenIsNoAlarm(t *testing.T) {
	script := rehearse.Write([]catalog.Schema{schema(sql("CREATE TABLE d.t (~n~ String DEFAULT decrypt('aes-128-ecb', '[HIDDEN]')) ENGINE = MergeTree ORDER BY n"))}, has)
	assert.Equal(t, rehearse.Script{Untried: []string{"d.t"}}, script)
}

func TestARefusalQuotesNoString(t *testing.T) {
	const statement = `ATTACH VIEW v AS SELECT * FROM url('http://canary/1?token=abc'), f('it\'s  canary'), g('UTC')`
	for message, want := range map[string]string{
		"Bad URL http://canary/1?token=abc in UTC": "Bad URL [hidden] in UTC",
		"near ('http://canary/1?to. Expected":      "near ('[hidden]. Expected",
		"cut at http://canary":                     "cut at [hidden]",
		`it's canary, or 'it\'s canary'`:           "[hidden], or '[hidden]'",
	} {
		failure := rehearse.Failure{Trial: rehearse.Trial{Statement: statement}, Err: &live.ServerError{Code: 62, Message: message}}
		assert.Equal(t, "Code: 62. "+want, failure.Reason(false))
	}
}

func TestARefusalOfManyTablesStaysShort(t *testing.T) {
	var failures []rehearse.Failure
	for i := range 10000 {
		failures = append(failures, rehearse.Failure{Trial: rehearse.Trial{Subject: fmt.Sprintf("d.t%04d", i)}, Err: &live.ServerError{Code: 36, Message: "No."}})
	}
	refusal := rehearse.Upgrade{From: "24.8", To: "25.8"}.Refusal(failures, false)
	assert.Contains(t, refusal, "d.t0009: Code: 36. No.\n    Also d.t0010, ")
	assert.Contains(t, refusal, "d.t0099, and 9900 more")
}
