package spec

import (
	"time"

	"github.com/pulumi/pulumi-go-provider/infer"
)

// Attached is the inputs of a resource that works on a cluster, from any stack.
type Attached struct {
	Cluster string   `pulumi:"cluster"`
	Timeout Duration `pulumi:"timeout,optional"`
}

// Annotate declares descriptions and defaults.
func (r *Attached) Annotate(a infer.Annotator) {
	a.Describe(&r.Cluster, "The `ref` output of a `ClickHouseCluster`, from this stack or another.")
	a.Describe(&r.Timeout, "How long each wait may take in total, such as `1h`.")
	a.SetDefault(&r.Timeout, "15m")
}

// Wait is how long each wait may take.
func (r *Attached) Wait() time.Duration { return r.Timeout.Or(0) }
