package monitoring_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/monitoring"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

func TestABackupIsOverdueOnlyWellAfterItsLongestGap(t *testing.T) {
	for schedule, hours := range map[string]int{"@hourly": 2, "0 2 * * *": 36, "0 2 * * 1-5": 108} {
		c := &spec.Cluster{Storage: spec.Storage{Mode: new(spec.ModePVC)}, Backup: &spec.Backup{Schedule: &schedule}}
		c.Monitoring = &spec.Monitoring{Alerts: &spec.PrometheusKind{}}
		assert.Contains(t, fmt.Sprint(monitoring.PrometheusRule(c).Content.Value), fmt.Sprintf(") > %d or absent(", hours*3600), schedule)
	}
}
