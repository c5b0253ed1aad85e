package spec

import (
	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// Jobs is what users change in the pod of every Job. As JSON, it is part of a cluster's ref.
type Jobs struct {
	Resources    *Resources        `json:"resources,omitempty"    pulumi:"resources,optional"`
	NodeSelector map[string]string `json:"nodeSelector,omitempty" pulumi:"nodeSelector,optional"`
	Annotations  map[string]string `json:"annotations,omitempty"  pulumi:"annotations,optional"`
}

// Annotate declares descriptions.
func (j *Jobs) Annotate(a infer.Annotator) {
	a.Describe(j, "Settings for the pods of a cluster's Jobs, including those of its Keeper and of each `ClickHouseUser`. A change restarts no server.")
	a.Describe(&j.Resources, "CPU and memory of the Jobs. What you leave out defaults to requests of 10m CPU and 128Mi, and limits of 1 CPU and 1Gi. "+
		"A default is adjusted if a request would otherwise exceed its limit.")
	a.Describe(&j.NodeSelector, "The node selector of the Jobs. Default: none, except that a preflight Job uses that of the pods that it checks.")
	a.Describe(&j.Annotations, "Annotations of the Jobs' pods.")
}

func (j *Jobs) check(check *rule.Check) {
	if j.Resources != nil {
		j.Resources.check(check, "jobs.resources")
	}
	checkLabels(check, "jobs.nodeSelector", j.NodeSelector)
	checkAnnotations(check, "jobs.annotations", j.Annotations)
}
