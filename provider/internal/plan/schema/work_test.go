package schema_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/schema"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	_ "github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness" // for its seed
)

type files = map[string]string

func folder(owner string, all files) *schema.Script {
	var source schema.Source
	for _, name := range slices.SortedFunc(maps.Keys(all), spec.CompareFileNames) {
		source.Files = append(source.Files, spec.SchemaFile{Name: name, Text: all[name]})
	}
	return schema.Read(source, "events", owner)
}

func list(statements ...string) *schema.Script {
	return schema.Read(schema.Source{Statements: statements}, "events", "ours")
}

// cluster is a record, as one host keeps it.
type cluster struct{ views []catalog.View }

func (c *cluster) add(entry schema.Entry) {
	entry.Name = fmt.Sprintf("%s%04d", schema.EntryPrefix, len(c.views))
	c.views = append(c.views, entry.View())
}

func (c *cluster) record() *schema.Record {
	record, _ := schema.Gather([]catalog.Answer[catalog.SchemaHost]{{Value: catalog.SchemaHost{Views: c.views}}})
	return record
}

// up returns what it has sent, or its refusal. The statement FAIL is turned down, and MIDWAY fails with an unknown outcome.
func (c *cluster) up(s *schema.Script) string {
	work, refusal := s.Plan(c.record())
	if refusal != nil {
		return refusal.Error()
	}
	var sent []string
	entry := schema.Entry{Database: s.Database, Owner: s.Owner, Done: work.Known}
	for _, item := range work.Pending {
		if !item.IsEnd {
			sent = append(sent, item.SQL)
		}
		if item.SQL == "MIDWAY" {
			entry.Unknown = []schema.Mark{item.Mark}
		}
		if item.SQL == "MIDWAY" || item.SQL == "FAIL" {
			break
		}
		if !item.IsForSession() {
			entry.Done = append(entry.Done, item.Mark)
		}
	}
	c.add(entry)
	return strings.Join(sent, ",")
}

func TestWhatAFolderRunsAfterAnEdit(t *testing.T) {
	const a, b = "SET x = 1; A 'one two'; B", "C"
	for name, c := range map[string]struct {
		owner string
		files files
		want  string
	}{
		"nothing":                       {"ours", files{"1_a.sql": a, "5_b.sql": b}, "^$"},
		"a new file, which may repeat":  {"ours", files{"1_a.sql": a, "5_b.sql": b, "6_b.sql": b}, "^C$"},
		"comments and white space":      {"ours", files{"1_a.sql": "-- +goose Up\nSET x=1;\n/* a */ A\n'one two';B;\n-- +goose Down\nZ", "5_b.sql": b}, "^$"},
		"old files are removed":         {"ours", files{"6_c.sql": "D"}, "^D$"},
		"a file is renamed":             {"ours", files{"1_a.sql": a, "05_other.sql": b}, "^$"},
		"a file is renumbered":          {"ours", files{"1_a.sql": a, "2_b.sql": b, "3_c.sql": "D"}, "^D$"},
		"a file gets a higher number":   {"ours", files{"1_a.sql": a, "5_new.sql": "D", "6_b.sql": b}, "5_new.sql has not run, and comes before 6_b.sql"},
		"another stack takes over":      {"theirs", files{"1_a.sql": a, "5_other.sql": b, "6_c.sql": "D"}, "^D$"},
		"another folder":                {"theirs", files{"1_x.sql": "X", "2_y.sql": "Y"}, "^X,Y$"},
		"another folder with that name": {"theirs", files{"1_a.sql": "X"}, "1_a.sql has run, and has been edited.*rename this one"},
		"white space in a string":       {"ours", files{"1_a.sql": "SET x = 1; A 'one  two'; B"}, "1_a.sql has run, and has been edited"},
		"a setting":                     {"ours", files{"1_a.sql": "SET x = 2; A 'one two'; B"}, "1_a.sql has run, and has been edited"},
		"a statement more":              {"ours", files{"5_b.sql": b + ";D"}, "5_b.sql has run, and has been edited"},
		"a statement less":              {"ours", files{"5_b.sql": ""}, "5_b.sql has run, and has been edited"},
		"renamed and edited":            {"ours", files{"5_other.sql": "D"}, "5_other.sql has run as 5_b.sql, and has been edited"},
		"a file in between":             {"ours", files{"1_a.sql": a, "3_c.sql": "D", "5_b.sql": b}, "3_c.sql has not run, and comes before 5_b.sql"},
		"a file before a removed one":   {"ours", files{"3_c.sql": "D"}, "3_c.sql has not run, and comes before 5_b.sql"},
	} {
		var cluster cluster
		require.Equal(t, "SET x = 1,A 'one two',B,C", cluster.up(folder("ours", files{"1_a.sql": a, "5_b.sql": b})))
		assert.Regexp(t, c.want, cluster.up(folder(c.owner, c.files)), name)
		if !strings.Contains(c.want, " ") {
			assert.Empty(t, cluster.up(folder(c.owner, c.files)), name)
		}
	}
}

func TestAFileThatHasRunInPartCanBeCorrectedFromThereOn(t *testing.T) {
	var c cluster
	assert.Equal(t, "USE a,A,USE b,FAIL", c.up(folder("ours", files{"1_a.sql": "USE a; A; USE b; FAIL; B"})))
	assert.Contains(t, c.up(folder("ours", files{"1_a.sql": "USE a; Z; USE b; B"})), "has been edited")
	assert.Equal(t, "SET x = 1,USE c,MIDWAY", c.up(folder("ours", files{"1_a.sql": "USE a; SET x = 1; A; USE c; MIDWAY; B"})))
	assert.Contains(t, c.up(folder("ours", files{"1_a.sql": "A; Y;\nMIDWAY; B"})), "directory: 1_a.sql, line 2: was cut off")
	assert.Equal(t, "B,MIDWAY", c.up(folder("ours", files{"1_a.sql": "A; /* pulumi:done */ MIDWAY; B; /* later */ MIDWAY"})))

	var fresh cluster
	assert.Equal(t, "A,MIDWAY", fresh.up(folder("ours", files{"1_a.sql": "A; /* pulumi:done */ MIDWAY"})), "the comment holds only where there is a doubt")
}

func TestMovingBetweenAListAndAFolder(t *testing.T) {
	for text, want := range (files{
		"A 1; B; B; C": "^$", "A\n  1; B; B; C; B; D": "^B,D$",
		"A 1; D; B; B; C":                     "line 1 has not run, but a later statement has.*pulumi:done.*pulumi:again",
		"a 1; B; B; C":                        "has not run, but a later statement has",
		"/* pulumi:done */ a 1; B; B; C":      "^$",
		"D; /* pulumi:again */ C":             "^D,C$",
		"SET x = 1; A 1; USE b; B; B; C; NEW": "^SET x = 1,USE b,NEW$",
	}) {
		var c cluster
		require.Equal(t, "A 1,B,B,C", c.up(list("A 1", "B", "-- again\nB", "-- only a comment", "C")))
		assert.Regexp(t, want, c.up(folder("ours", files{"1_a.sql": text})), text)
	}

	var c cluster
	assert.Equal(t, "A,B", c.up(folder("ours", files{"1_a.sql": "A;\nB;"})))
	assert.Equal(t, "C", c.up(list("A", "B", "C")))
	assert.Equal(t, "C", c.up(folder("ours", files{"1_a.sql": "A;\nB;", "2_b.sql": "C"})), "a folder that has run by itself takes nothing from a list")
}

// Of a batch, some have ended and the log may have lost its end. No statement may be counted wrongly.
func TestAnAccountNeverGuesses(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		claim := &schema.Claim{}
		for i := range rapid.IntRange(1, 6).Draw(t, "claimed") {
			claim.Marks = append(claim.Marks, schema.Mark{Index: i, Follow: schema.Follow{Query: fmt.Sprint(i)}})
		}
		var ends []catalog.End
		for range rapid.IntRange(0, len(claim.Marks)).Draw(t, "finished") {
			ends = append(ends, catalog.End{IsFinished: true})
		}
		finished, code := len(ends), rapid.SampledFrom([]int{0, 60, 241}).Draw(t, "code")
		if code != 0 && finished < len(claim.Marks) {
			ends = append(ends, catalog.End{Err: &live.ServerError{Code: code}})
		}
		trace := catalog.Trace{IsComplete: rapid.Bool().Draw(t, "complete"), Ends: map[string]catalog.End{}}
		logged := len(ends)
		if !trace.IsComplete {
			logged = rapid.IntRange(0, logged).Draw(t, "logged")
		}
		for i, end := range ends[:logged] {
			trace.Ends[fmt.Sprint(i)] = end
		}
		closing := schema.Account(schema.Entry{Claim: claim}, trace)
		for i, mark := range claim.Marks {
			isDone, isUnknown := slices.Contains(closing.Done, mark), slices.Contains(closing.Unknown, mark)
			failedMidway := i == finished && i < len(ends) && code == 241
			require.False(t, isDone && i >= finished, "it would be skipped")
			require.False(t, !isDone && !isUnknown && (i < finished || failedMidway), "it would run twice")
			require.False(t, trace.IsComplete && isUnknown && !failedMidway, "the log says what became of it")
		}
	})
}

func TestTheRecordIsWhatAnyHostHas(t *testing.T) {
	var c cluster
	c.up(list("A"))
	c.up(list("A", "B"))
	answer := func(host string, views ...catalog.View) catalog.Answer[catalog.SchemaHost] {
		return catalog.Answer[catalog.SchemaHost]{Host: host, Value: catalog.SchemaHost{Views: views}}
	}
	record, err := schema.Gather([]catalog.Answer[catalog.SchemaHost]{answer("empty"), answer("away", c.views[0]), answer("late", c.views[1], catalog.View{Name: "theirs"})})
	require.NoError(t, err)
	assert.Equal(t, map[string][]catalog.View{"empty": c.views, "away": c.views[1:], "late": c.views[:1]}, record.Lacking)
	work, _ := list("A", "B").Plan(record)
	assert.Empty(t, work.Pending)

	_, err = schema.Gather([]catalog.Answer[catalog.SchemaHost]{answer("edited", catalog.View{Name: c.views[0].Name})})
	assert.ErrorContains(t, err, "has been changed")
}

// Clusters hold entries like this one, so it must be understood for good.
func TestAStoredEntryIsUnderstood(t *testing.T) {
	c := cluster{[]catalog.View{{Name: "entry_1", Comment: `{"database":"events","owner":"ours","done":[{"file":"1_a.sql","id":"31f9b1d21f36a012217743f5c9648451","code":"6653a967fc08ef8411a4390207f2ffa8"},{"file":"1_a.sql","index":1,"code":"288831640d765f7539a5b25c1f218882","isEnd":true}]}`}}}
	assert.Empty(t, c.up(folder("ours", files{"1_a.sql": "A 'b';"})))
}

func TestAListingLeavesOutNoHarm(t *testing.T) {
	work, _ := folder("ours", files{"1_a.sql": strings.Repeat("SELECT 1;", 150) + "DROP TABLE t"}).Plan(&schema.Record{})
	lines := schema.Listing(work.Pending, func(schema.Item) bool { return false })
	assert.Equal(t, []string{"! directory: 1_a.sql, line 1: DROP TABLE t (drops data)", "  and 50 more"}, lines[100:])
}
