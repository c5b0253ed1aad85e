package spec

import (
	"time"

	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// Attached is the inputs of a resource that works on a cluster, from any stack.
type Attached struct {
	Cluster string   `pulumi:"cluster"`
	Timeout Duration `pulumi:"timeout,optional"`

	ref clusterRef
}

// Annotate declares descriptions and defaults.
func (r *Attached) Annotate(a infer.Annotator) {
	a.Describe(&r.Cluster, "The `ref` of a `ClickHouseCluster`, from this stack or another.")
	a.Describe(&r.Timeout, "How long each wait may take in total, such as `1h`.")
	a.SetDefault(&r.Timeout, "15m")
}

func (r *Attached) check(check *rule.Check) {
	if !decodeRef(r.Cluster, clusterRefPrefix, &r.ref) {
		check.On("cluster").Refuse("%q is not a cluster's ref. Pass the output ref of a ClickHouseCluster, "+
			"made by this release of the package or an earlier one.", r.Cluster)
	}
	r.Timeout.checkTimeout(check)
}

// Wait is how long each wait may take.
func (r *Attached) Wait() time.Duration { return r.Timeout.Or(0) }

// Target is as much of the cluster as its ref tells.
func (r *Attached) Target() *Cluster { return r.ref.cluster() }

// ClusterID changes when the cluster is destroyed and made again.
func (r *Attached) ClusterID() string { return r.ref.ID }

// ServerImage is the image that the cluster runs now.
func (r *Attached) ServerImage() string { return r.ref.Image }
