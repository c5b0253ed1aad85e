package keeperwatch_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/keeperwatch"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

func TestJob_WaitsForTheOperatorAndFailsEarly(t *testing.T) {
	loopback.Slow(t)
	loopback.Engines(t, func(_ *testing.T, n *loopback.Network) {
		const job = "analytics-keeper-wait"
		n.Cluster(loopback.TwoReplicas)
		task := loopback.With("TASK_ID", "new")
		answer := func(spec, status, unscheduled string) {
			n.API.Answer("analytics", func(*http.Request) any {
				return `{"metadata": {"uid": "keeper"}, "spec": {"taskID": "` + spec + `"}, "status": ` + status + `}`
			})
			n.API.Answer("pods", func(*http.Request) any {
				if unscheduled == "" {
					return `{"items": []}`
				}
				return `{"items": [{"metadata": {"name": "member"}, "status": {"conditions": [{"type": "PodScheduled", "message": "` + unscheduled + `"}]}}]}`
			})
		}
		n.API.Answer("persistentvolumeclaims", func(*http.Request) any {
			return `{"items": [{"metadata": {"name": "data-chk-analytics-keeper-0-0-0", "creationTimestamp": "2020-01-01T00:00:00Z"}}]}`
		})
		const completed, retried = `{"taskID": "new", "status": "Completed", "taskIDsStarted": ["new"]}`, `{"taskID": "new", "status": "InProgress", "taskIDsCompleted": ["new"]}`
		for _, c := range [][4]string{
			{"newer", completed, "", "A later update"},
			{"new", `{"taskID": "old", "status": "Completed"}`, "", "has not taken up this change"},
			{"new", `{"taskID": "new", "status": "Completed", "taskIDsStarted": ["old"]}`, "", "has not applied this change"},
			{"new", retried, "Full", "The operator gave up, and Keeper member member is not serving: it waits for a node: Full"},
			{"new", retried, "", "not ready after 0 s. The operator is at work"},
			{"new", completed, "Full", "After 0 s, Keeper member member is not serving"},
			{"new", `{"taskID": "new", "status": "InProgress"}`, "unbound PersistentVolumeClaims", "^storage.storageClassName: is not set"},
		} {
			answer(c[0], c[1], c[2])
			n.Fails(job, c[3], task, loopback.AtOnce, loopback.With("MEMBER_WAIT", "0"), loopback.With("START_WAIT", "0"))
		}
		answer("new", completed, "")
		n.BreakEachCheck(job, nil, task)
	})
}

func TestJob_OutlastsAnAbortThatTheOperatorMends(t *testing.T) {
	loopback.Slow(t)
	loopback.On(t, func(_ *testing.T, n *loopback.Network) {
		const job = "analytics-keeper-wait"
		n.Cluster(loopback.TwoReplicas)
		// answer gives the member each of these pods for one look. After the last, the operator has completed.
		answer := func(pods ...string) {
			var looks atomic.Int32
			n.API.Answer("analytics", func(*http.Request) any {
				status := "InProgress"
				if int(looks.Load()) >= len(pods) {
					status = "Completed"
				}
				return `{"metadata": {"uid": "keeper"}, "spec": {"taskID": "new"}, "status": {"taskID": "new", "status": "` + status + `", "taskIDsStarted": ["new"], "taskIDsCompleted": ["new"]}}`
			})
			n.API.Answer("pods", func(request *http.Request) any {
				if request.Method != http.MethodGet || request.URL.Query().Get("labelSelector") != "clickhouse-keeper.altinity.com/chk=analytics" {
					return `{"items": []}`
				}
				if look := int(looks.Add(1)); look <= len(pods) {
					return `{"items": [{"metadata": {"name": "member"}, ` + pods[look-1] + `}]}`
				}
				return `{"items": []}`
			})
		}
		const (
			unplaced = `"status": {"conditions": [{"type": "PodScheduled", "message": "Full"}]}`
			starting = `"spec": {"nodeName": "a"}, "status": {"containerStatuses": [{"state": {"running": {}}}]}`
		)
		task := loopback.With("TASK_ID", "new")
		answer(append([]string{unplaced}, slices.Repeat([]string{starting}, 10)...)...)
		n.Passes(job, task, loopback.With("TIMEOUT", "120"))
		answer(slices.Repeat([]string{unplaced}, 20)...)
		n.Fails(job, "The operator gave up.* waits for a node", task, loopback.With("TIMEOUT", "120"))
	}, loopback.Default)
}

func TestJob_LooksAtTheServersThatStartBesideKeeper(t *testing.T) {
	loopback.Slow(t)
	loopback.On(t, func(t *testing.T, n *loopback.Network) {
		const job = "analytics-keeper-wait"
		n.API.Answer("analytics", func(*http.Request) any {
			return `{"metadata": {"uid": "keeper"}, "spec": {"taskID": "new"}, "status": {"taskID": "new", "status": "InProgress"}}`
		})
		n.API.Answer("pods", func(request *http.Request) any {
			if request.URL.Query().Get("labelSelector") != "clickhouse.altinity.com/chi=analytics" {
				return `{"items": []}`
			}
			return `{"items": [{"metadata": {"name": "server"}, "status": {"conditions": [{"type": "PodScheduled", "message": "unbound PersistentVolumeClaims."}]}}]}`
		})
		n.API.Answer("persistentvolumeclaims", func(*http.Request) any {
			return `{"items": [{"metadata": {"name": "data-chi-analytics-cluster-0-0-0", "creationTimestamp": "2020-01-01T00:00:00Z"}}]}`
		})
		task, briefly := loopback.With("TASK_ID", "new"), loopback.With("TIMEOUT", "6")
		n.Cluster(loopback.TwoReplicas)
		n.Fails(job, "^storage.storageClassName: is not set.* data-chi-analytics-cluster-0-0-0", task, briefly)

		n.Cluster(loopback.TwoReplicas, `{storage: {size: 1Gi, storageClassName: gp3}}`)
		running := n.Start(job, task, briefly)
		assert.False(t, running.Wait().Passed)
		assert.Contains(t, running.Log(), "server waits for a volume: unbound PersistentVolumeClaims. The operator is at work on Keeper.")
	}, loopback.Default, loopback.Newest)
}

func TestJob_TellsWhicheverPulumiWaitsFor(t *testing.T) {
	loopback.Slow(t)
	loopback.On(t, func(t *testing.T, n *loopback.Network) {
		const job = "analytics-keeper-watch"
		n.Keeper()
		// Each report moves Keeper on: the operator completes, and then the member gets its node.
		var told []string
		n.API.Answer(job+".progress", func(request *http.Request) any {
			var event corev1.Event
			if request.Method == http.MethodPut && json.NewDecoder(request.Body).Decode(&event) == nil {
				if line := fmt.Sprint(event.InvolvedObject.UID, ": ", event.Message); len(told) == 0 || told[len(told)-1] != line {
					told = append(told, line)
				}
			}
			return "{}"
		})
		n.API.Answer("analytics", func(*http.Request) any {
			return `{"metadata": {"uid": "keeper"}, "spec": {"taskID": "new"}, "status": {"taskID": "new", "status": "` + []string{"InProgress", "Completed", "Completed"}[len(told)] + `", "taskIDsStarted": ["new"]}}`
		})
		n.API.Answer("pods", func(request *http.Request) any {
			switch {
			case request.URL.Query().Get("labelSelector") == "kubernetes-clickhouse/job-of=analytics":
				return `{"items": [{"metadata": {"ownerReferences": [{"name": "analytics-keeper-verify-01ab", "uid": "verify"}]}}]}`
			case len(told) == 2:
				return `{"items": []}`
			}
			return `{"items": [{"metadata": {"name": "member"}, "status": {"conditions": [{"type": "PodScheduled", "message": "Full."}]}}]}`
		})
		n.Passes(job, loopback.With("TASK_ID", "new"), loopback.With("HOSTNAME", job), loopback.With("TIMEOUT", "120"))
		assert.Equal(t, []string{"keeper: member waits for a node: Full.", "verify: member waits for a node: Full."}, told)
	}, loopback.Default, loopback.Newest)
}

func TestJob_EndsPulumisWaitOnlyForAClaimWithNoClass(t *testing.T) {
	loopback.Slow(t)
	loopback.On(t, func(t *testing.T, n *loopback.Network) {
		const job, claim = "analytics-keeper-watch", "data-chk-analytics-keeper-0-1-0"
		n.Keeper()
		var sent struct{ Metadata, Status map[string]any }
		n.API.Answer("status", func(request *http.Request) any {
			assert.NoError(t, json.NewDecoder(request.Body).Decode(&sent))
			return "{}"
		})
		n.API.Answer("pods", func(*http.Request) any {
			return `{"items": [{"metadata": {"name": "member"}, "status": {"conditions": [{"type": "PodScheduled", "message": "unbound PersistentVolumeClaims."}]}}]}`
		})
		watch := func(status, claimSpec string, options ...loopback.Option) {
			n.API.Answer("analytics", func(*http.Request) any {
				return `{"metadata": {"uid": "keeper", "resourceVersion": "7"}, "spec": {"taskID": "new"}, "status": {"taskID": "new", "status": "` + status + `", "errors": ["theirs"]}}`
			})
			n.API.Answer("persistentvolumeclaims", func(*http.Request) any {
				return `{"items": [{"metadata": {"name": "` + claim + `", "creationTimestamp": "2020-01-01T00:00:00Z"}, "spec": ` + claimSpec + `}]}`
			})
			n.Passes(job, append(options, loopback.With("TASK_ID", "new"), loopback.With("TIMEOUT", "3"))...)
		}
		watch("InProgress", `{"storageClassName": "default"}`)
		watch("InProgress", `{"volumeName": "by-hand"}`)
		watch("InProgress", `{}`, loopback.With("NO_CLASS", ""))
		watch("Completed", `{}`)
		assert.Empty(t, sent.Status)

		watch("InProgress", `{}`)
		assert.Equal(t, "7", sent.Metadata["resourceVersion"])
		assert.Subset(t, sent.Status, map[string]any{"taskID": "new", "status": "Aborted", "errors": []any{"theirs"}})
		assert.Equal(t, claim, keeperwatch.ClasslessClaim(sent.Status, "new"))
		assert.Empty(t, keeperwatch.ClasslessClaim(sent.Status, "newer"))
	}, loopback.Default, loopback.Newest)
}
