package proof_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/proof"
)

// table reads parts such as p_1_2_1=ab. Each letter is a row, and they are the checksum too. A dash in front marks a part that is not active.
func table(parts string) *catalog.Held {
	held := &catalog.Held{}
	for part := range strings.FieldsSeq(parts) {
		part, isOld := strings.CutPrefix(part, "-")
		name, rows, _ := strings.Cut(part, "=")
		held.Parts = append(held.Parts, catalog.Part{
			Range: catalog.RangeOf(name), Name: name, Checksum: rows, Rows: int64(len(rows)), Level: int64(name[len(name)-1] - '0'), IsActive: !isOld,
		})
	}
	return held
}

func TestOnlyEqualChecksumsProve(t *testing.T) {
	for name, c := range map[string]struct {
		own, other string
		kind       func(*catalog.Held) proof.Elsewhere
		missing    []string
	}{
		"no parts":                            {"", "", proof.Replica, nil},
		"the same parts":                      {"p_1_1_0=a", "p_1_1_0=a p_2_2_0=b", proof.Replica, nil},
		"the same name with other rows":       {"p_1_1_0=a", "p_1_1_0=b", proof.Replica, []string{"p_1_1_0"}},
		"a name that only covers it":          {"p_1_1_0=a", "p_1_2_1=ab", proof.Replica, []string{"p_1_1_0"}},
		"a replica's part that is alike":      {"p_1_1_0=a p_2_2_0=a", "p_2_2_0=a", proof.Replica, []string{"p_1_1_0"}},
		"a copy under other names":            {"p_1_1_0=a p_2_2_0=a", "p_7_7_0=a p_8_8_0=a", proof.Copy, nil},
		"one copy of two that are alike":      {"p_1_1_0=a p_2_2_0=a", "p_7_7_0=a", proof.Copy, []string{"p_2_2_0"}},
		"a copy in another partition":         {"p_1_1_0=a", "q_1_1_0=a", proof.Copy, []string{"p_1_1_0"}},
		"merged elsewhere":                    {"p_1_1_0=a p_2_2_0=b", "p_1_2_1=ab -p_1_1_0=a -p_2_2_0=b", proof.Replica, nil},
		"dropped elsewhere":                   {"p_1_1_0=a", "-p_1_1_0=a", proof.Replica, []string{"p_1_1_0"}},
		"merged here":                         {"p_1_2_1=ab -p_1_1_0=a -p_2_2_0=b", "p_1_1_0=a p_2_2_0=b", proof.Replica, nil},
		"merged here, and a source is gone":   {"p_1_3_1=abc -p_1_1_0=a -p_3_3_0=c", "p_1_1_0=a p_3_3_0=c", proof.Replica, []string{"p_1_3_1"}},
		"a merged part and its source, twice": {"p_1_1_1=ab p_2_2_0=a", "p_5_6_1=ab -p_5_5_0=a -p_6_6_0=b", proof.Copy, []string{"p_2_2_0"}},
	} {
		given, missing := proof.Of(table(c.own).Parts, c.kind(table(c.other)))
		var names []string
		for _, part := range missing {
			names = append(names, part.Name)
		}
		assert.Equal(t, c.missing, names, name)
		assert.Equal(t, c.missing == nil, given.IsGiven(), name)
	}
}

func TestTheZeroValueProvesNothing(t *testing.T) {
	given, _ := proof.Of(nil)
	assert.True(t, proof.All(given, given).IsGiven())
	assert.False(t, proof.All(given, proof.Proof{}).IsGiven())
}
