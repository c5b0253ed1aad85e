package resource

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/claims"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
)

// preflightVolumes checks the storage class once the preflight has passed. It returns the Job that the revision must wait for, or nil.
//
// If the inputs named no class at first and name one now, only the claims can tell whether that is harmful.
// So a Job takes that decision over from the guard.
func preflightVolumes(v claims.Volumes, guarded guard.Inputs, children *child.Set, preflight *child.Object) pulumi.Resource {
	first := children.First(v.Role+"first-class", children.Text(guard.ClassFact(v.Class.Value), v.Class.Reads...))
	class := kube.StorageClass(v.Class.Value, v.Class.Reads...)
	if class.Name.Value == "" && !children.Marks.Unknown.Touches(v.Class.Reads...) {
		return nil
	}
	// A claim keeps a missing class for good, so once one is made, correcting the input would not be enough.
	// The read waits for the preflight, which does not exist in the first preview. So that preview skips a class that the same program may yet create.
	children.Await(children.Read(v.Role+"storage-class", class, preflight).Metadata)

	token := guarded.TokenFromNone(v.Fact, children.Marks)
	isPermitted := slices.Contains(guarded.AllowChanges, token.String())
	if named, isKnown := children.Await(first); !isPermitted && (!isKnown || named != "") {
		return nil
	}
	guarded.LeaveToJob(v.Fact)
	return runAPIJob(children, v.Role+"claims", claims.Job(v, token, isPermitted), child.After(preflight), child.Timeout(lib.ShortWait+lib.Margin))
}
