package spec_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

func TestEachSpellingOfARestoreIsTheSameOrIsRefusedWithItsCause(t *testing.T) {
	arguments := func(inputs string) any {
		return harness.Built(t, harness.Restore, inputs).At(t, "Step analytics-restore", "arguments")
	}
	want := arguments(`{backup: "2026-01-31T09:00:00Z", url: "https://s3.test/a", tables: [shop.orders, "logs.*"]}`)
	for _, at := range []string{"2026-01-31 09:00 UTC", "2026-01-31T10:00:00+01:00", "2026-01-31t09:00:00z\\r\\n", "2026-01-31 04:00:00 -0500"} {
		assert.Equal(t, want, arguments(`{backup: "`+at+`", url: " https://s3.test/a/", tables: ["`+"`shop`.`orders`"+` ", "\"logs\".*"]}`), at)
	}
	for inputs, reason := range map[string]string{
		`{backup: "2026-01-31 09:00"}`:                        "backup: .* is not a time with its zone",
		`{backup: yesterday}`:                                 "backup: .* is not a backup's name",
		`{tables: []}`:                                        "tables: is empty",
		`{tables: [orders]}`:                                  `tables\[0\]: .* database.table`,
		`{tables: ["a.b, a.c"]}`:                              `tables\[0\]: .* its own entry`,
		`{tables: [system.users]}`:                            `tables\[0\]: .* not one of your tables`,
		`{into: pulumi_schema}`:                               "into: .* Choose a new name",
		`{url: "https://key:canary@s3.test/a"}`:               "^url: is not the address of a cluster's backups",
		`{url: "https://s3.test/{a,b}"}`:                      "^url: is not the address",
		`{url: "https://s3.test/a/20260131020000-k3x9q2ab/"}`: "url: ends in the name of one backup",
	} {
		err := harness.Construct(t, harness.Restore, harness.With(t, harness.Restore, harness.Parse(t, inputs))).Err
		require.Error(t, err, inputs)
		assert.Regexp(t, reason, err.Error())
		assert.NotContains(t, err.Error(), "canary")
	}
}
