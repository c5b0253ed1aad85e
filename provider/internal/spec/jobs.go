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
	a.Describe(j, "The pods of a cluster's Jobs, those of its Keeper and users too. A change restarts no server.")
	a.Describe(&j.Resources, "CPU and memory. What is left out stays at requests of 10m and 128Mi, and limits of 1 and 1Gi, or moves as far as it must.")
	a.Describe(&j.NodeSelector, "Labels that a node must have. Default: none, and for a preflight those of the pods that it checks.")
	a.Describe(&j.Annotations, "Annotations of the pods.")
}

func (j *Jobs) check(check *rule.Check) {
	if j.Resources != nil {
		j.Resources.check(check, "jobs.resources")
	}
	checkLabels(check, "jobs.nodeSelector", j.NodeSelector)
	checkAnnotations(check, "jobs.annotations", j.Annotations)
}
