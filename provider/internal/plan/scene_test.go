package plan_test

import (
	"cmp"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

var servers = plan.Wanted{
	Layout:    catalog.Layout{Name: "a", Prefix: "chi-a-c-", ClaimName: "data", Shards: 1, Replicas: 1},
	Namespace: "obs", TaskID: "new", PodDigest: "now", Size: "1Gi", SizeInput: "storage.size", ClassInput: "storage.storageClassName",
}

// The statuses of a pod.
const (
	running    = `{containerStatuses: [{name: clickhouse, ready: true, state: {running: {}}}]}`
	starting   = `{containerStatuses: [{name: clickhouse, state: {running: {}}}]}`
	noNode     = `{conditions: [{type: PodScheduled, message: "0/3 nodes: Insufficient cpu."}]}`
	noVolume   = `{conditions: [{type: PodScheduled, message: unbound PersistentVolumeClaims}]}`
	noImage    = `{initContainerStatuses: [{state: {waiting: {reason: ErrImagePull, message: no such image}}}]}`
	noSecret   = `{containerStatuses: [{name: clickhouse, state: {waiting: {reason: CreateContainerConfigError, message: secret not found}}}]}`
	completed  = `{taskID: new, status: Completed, taskIDsStarted: [new], taskIDsCompleted: [new]}`
	inProgress = `{taskID: new, status: InProgress, taskIDsStarted: [new]}`
	absent     = "absent"
)

// scene is what Kubernetes has. Each field is YAML, and an empty one stands for a host that is well.
type scene struct{ task, status, pod, digest, claim, capacity string }

func decode[T any](t *testing.T, text string) T { return spec.As[T](harness.Parse(t, text)) }

func (s scene) workload(t *testing.T, w plan.Wanted) catalog.Workload {
	found := catalog.Workload{Pods: map[string]*catalog.Pod{}}
	if s.status != absent {
		found.Installation = decode[*catalog.Installation](t, `{spec: {taskID: `+cmp.Or(s.task, "new")+`}, status: `+cmp.Or(s.status, completed)+`}`)
	}
	for _, host := range w.Hosts() {
		if s.pod != absent {
			found.Pods[host+"-0"] = decode[*catalog.Pod](t, `{metadata: {name: `+host+`-0, uid: `+host+`}, status: `+cmp.Or(s.pod, running)+`,
				spec: {nodeName: n, containers: [{name: clickhouse, env: [{name: PULUMI_POD_TEMPLATE_DIGEST, value: `+cmp.Or(s.digest, "now")+`}]}]}}`)
		}
		if s.claim != absent {
			found.Claims = append(found.Claims, decode[corev1.PersistentVolumeClaim](t, `{metadata: {name: `+w.ClaimOf(host)+`, resourceVersion: "7"},
				spec: `+cmp.Or(s.claim, sized("1Gi"))+`, status: {capacity: {storage: `+cmp.Or(s.capacity, "1Gi")+`}}}`))
		}
	}
	return found
}

func sized(size string) string {
	return `{volumeName: v, storageClassName: standard, resources: {requests: {storage: ` + size + `}}}`
}

// outcome spells a plan as done, or as how it waits and then what for.
func outcome(p plan.Plan) string {
	o := p.WaitsFor
	if o == nil {
		return "done"
	}
	how := "waits"
	if o.IsFinal {
		how = "fails"
	} else if o.Patience > 0 {
		how = "fails after " + o.Patience.String()
	}
	detail := o.Detail
	if o.Err != nil {
		detail = o.Err.Error()
	}
	return how + ": " + cmp.Or(o.Verdict, o.What+": "+detail+" "+o.Remedy)
}
