// Package bench measures the plugin on the real Pulumi engine, in the lab.
package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

// figures holds the samples of each measure.
type figures map[string][]float64

func (f figures) time(name string, work func()) {
	started := time.Now()
	work()
	f[name] = append(f[name], time.Since(started).Seconds())
}

func (f figures) median(name string) float64 {
	sorted := slices.Sorted(slices.Values(f[name]))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

func (f figures) spread(name string) string {
	return fmt.Sprintf("%.2f (%.2f to %.2f)", f.median(name), slices.Min(f[name]), slices.Max(f[name]))
}

func (f figures) compare(b *testing.B, unit, first, second string) {
	b.Logf("%s: %s s; %s: %s s", first, f.spread(first), second, f.spread(second))
	b.ReportMetric(f.median(first)/f.median(second), unit)
}
