package prune_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

func init() { harness.SampleProperties() }

// store stands in for the AWS CLI, which takes a second for each call, and keeps the bucket in a folder.
// It fails from its call number $FAILS_AT on, which to the Job is the same as being killed there.
const store = `calls=0
aws() {
  [ $((calls += 1)) -lt "$FAILS_AT" ] || return 1
  for last; do :; done
  case "$*" in
  *CommonPrefixes*) for path in "$PREFIX"/*/; do echo "$path"; done ;;
  *list-objects-v2*) for path in "$6".[a-z]*; do echo "$path"; done ;;
  *) rm -rf "${last#s3://*/}" ;;
  esac
}
date() { if [ "$1" = +%s ]; then echo "$NOW"; else command date "$@"; fi; }
`

// history is a bucket, and a backup Job that does as the real one does with its marks.
type history struct {
	t    *rapid.T
	root string
	now  time.Time
	// bases has the base of each backup that was ever complete. A full one is its own.
	bases     map[string]string
	isPartial map[string]bool
}

const id = "k3x9q2ab"

func (h *history) has(name, mark string) bool {
	_, err := os.Stat(filepath.Join(h.root, folder, name, mark))
	return err == nil
}

func (h *history) complete() (names []string) {
	for name := range h.bases {
		if h.has(name, ".backup") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (h *history) backUp(fullEvery time.Duration, outcome string) {
	name := h.now.Format("20060102150405-") + id
	marks, base := []string{".shards", "data"}, name
	for _, other := range h.complete() {
		if h.bases[other] == other && other > h.now.Add(-fullEvery).Format("20060102150405") {
			base = other
		}
	}
	if base != name {
		marks = append(marks, ".base-"+base)
	}
	// An earlier release's backup is whole with no manifest.
	marks = append(marks, map[string][]string{
		"whole": {".wants-manifest", ".manifest"}, "partial": {".wants-manifest", ".partial", ".manifest"}, "unchecked": {".wants-manifest"},
	}[outcome]...)
	h.isPartial[name] = outcome == "partial" || outcome == "unchecked"
	if outcome != "fails" {
		marks, h.bases[name] = append(marks, ".backup"), base
	}
	require.NoError(h.t, os.MkdirAll(filepath.Join(h.root, folder, name), 0o755))
	for _, mark := range marks {
		require.NoError(h.t, os.WriteFile(filepath.Join(h.root, folder, name, mark), nil, 0o644))
	}
}

func TestWhateverPruningKeepsCanBeRestored(t *testing.T) {
	t.Parallel()
	r := harness.Built(t, harness.Cluster, `{backup: {runId: a}, objectStore: {bucket: acme, region: us-east-2, auth: {secretRef: {name: k}}}}`)
	script := r.At(t, "CronJob analytics-backup", "spec.jobTemplate.spec.template.spec.containers[0].command[2]").(string)
	root, deleted := t.TempDir(), 0
	rapid.Check(t, func(t *rapid.T) {
		require.NoError(t, os.RemoveAll(root))
		h := &history{t, root, time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC), map[string]string{}, map[string]bool{}}
		for range rapid.IntRange(3, 10).Draw(t, "runs") {
			h.now = h.now.Add(time.Duration(rapid.SampledFrom([]int{1, 24, 24, 72, 2000}).Draw(t, "hours")) * time.Hour)
			outcome := rapid.SampledFrom([]string{"whole", "whole", "earlier", "partial", "partial", "unchecked", "fails"}).Draw(t, "outcome")
			h.backUp(time.Duration(rapid.SampledFrom([]int{168, 168, 48, 0}).Draw(t, "fullEvery"))*time.Hour, outcome)
			keepLast, days := rapid.IntRange(1, 3).Draw(t, "keepLast"), rapid.SampledFrom([]int{0, 1, 7}).Draw(t, "days")
			failsAt := rapid.OneOf(rapid.Just(999), rapid.IntRange(1, 12)).Draw(t, "failing call")

			before := h.complete()
			prune := exec.Command("sh", "-c", store+strings.ReplaceAll(script, "/dev/termination-log", "/dev/null"))
			prune.Dir, prune.Env = root, []string{
				"PATH=" + os.Getenv("PATH"), "HIDE_DETAILS=false", "BUCKET=acme", "PREFIX=" + strings.TrimSuffix(folder, "/"), "ENDPOINT=", "ADDRESSING=", "REGION=r", "ID=" + id,
				fmt.Sprint("KEEP_LAST=", keepLast), fmt.Sprint("DAYS=", days), fmt.Sprint("NOW=", h.now.Unix()), fmt.Sprint("FAILS_AT=", failsAt),
			}
			log, err := prune.CombinedOutput()
			require.True(t, err == nil || failsAt < 999, string(log))
			kept := h.complete()
			deleted += len(before) - len(kept)

			whole, needed := 0, map[string]bool{}
			for i, name := range slices.Backward(before) {
				isYoung := name > h.now.AddDate(0, 0, -days).Format("20060102150405~")
				isWanted := len(before)-i <= keepLast || whole < keepLast && !h.isPartial[name] || isYoung || needed[name]
				if isWanted || i == len(before)-1 {
					require.Contains(t, kept, name, string(log))
				} else if err == nil {
					require.NotContains(t, kept, name, string(log))
				}
				if slices.Contains(kept, name) {
					require.True(t, h.has(name, "data") && h.has(h.bases[name], "data") && h.has(h.bases[name], ".backup"), "%s cannot be restored: %s", name, log)
					needed[h.bases[name]] = true
					if !h.isPartial[name] {
						whole++
					}
				}
			}
		}
	})
	require.Positive(t, deleted)
}
