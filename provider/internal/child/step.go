package child

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
)

// Step is work that the plugin does itself.
type Step struct {
	pulumi.CustomResourceState
	// Notes has a line for each warning. It is unknown in a preview if the Step has yet to run.
	Notes pulumi.StringOutput `pulumi:"notes"`
}

// Step registers a task. It runs again when its arguments change, and after a failure. It needs Connect.
func (s *Set) Step(role string, task rule.Derived[step.Task], options ...pulumi.ResourceOption) *Step {
	return s.step(role, task, pulumi.Map{}, options)
}

// StepWithProblem is like Step, but the Step fails with problem unless that is empty.
func (s *Set) StepWithProblem(role string, task rule.Derived[step.Task], problem string, options ...pulumi.ResourceOption) *Step {
	inputs := pulumi.Map{}
	if problem != "" {
		inputs[step.ProblemInput] = pulumi.ToSecret(pulumi.String(problem))
	}
	return s.step(role, task, inputs, options)
}

// StepFor is like Step, but ties the Step to an identity. When the identity changes, Pulumi creates a new Step and deletes the
// old one, which runs its Delete.
func (s *Set) StepFor(role string, identity pulumi.Input, task rule.Derived[step.Task], options ...pulumi.ResourceOption) *Step {
	// As an Output, the URN would make the Step depend on every child, and so on itself.
	owner, _ := s.Await(s.parent.URN())
	return s.step(role, task, pulumi.Map{step.IdentityInput: identity, step.OwnerInput: pulumi.String(fmt.Sprint(owner))}, options)
}

// A Step holds no data, so it does not inherit Pulumi's protect option, which would forbid an edit that removes or replaces it.
func (s *Set) step(role string, task rule.Derived[step.Task], inputs pulumi.Map, options []pulumi.ResourceOption) *Step {
	name := names.Child(s.name, role)
	inputs[step.TaskInput] = pulumi.String(step.NameOf(task.Value))
	inputs[step.ArgumentsInput] = inputIn(s, "Step "+name, rule.Derive(spec.As[kube.Tree](task.Value), task.Reads...))
	inputs[step.ConnectionInput], inputs[step.WitnessInput] = s.link.connection, s.link.witness
	var made Step
	s.register(step.Token, name, inputs, &made, append(options, pulumi.Protect(false))...)
	return &made
}

// HasRun waits for the Steps, and returns their warnings. hasRun is false in a preview if one of them has yet to run. It skips a nil Step.
func (s *Set) HasRun(steps ...*Step) (warnings []string, hasRun bool) {
	hasRun = true
	for _, made := range steps {
		if made != nil {
			notes, isKnown := s.Await(made.Notes)
			text, _ := notes.(string)
			warnings, hasRun = append(warnings, strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })...), hasRun && isKnown
		}
	}
	return warnings, hasRun
}

// Job is a Kubernetes Job, together with the Step that waits for it.
type Job struct {
	*Step
	// Name is new for each change of the Job.
	Name pulumi.StringOutput
}

// Job registers a Job that is replaced at each change, and the Step that waits for it.
//
// Admission may rewrite a Job's pod, as GKE Autopilot does, and Pulumi would then replace it in every update.
// So Pulumi compares a digest of the spec that was asked for, and not the spec that Kubernetes has.
func (s *Set) Job(wait step.Job, o kube.Object, limit time.Duration, after ...pulumi.Resource) Job {
	s.Provide(kube.JobDigest, Sum(inputIn(s, "Job "+names.AutoNamedChild(s.name, wait.Role), o.Content)))
	o.Annotations.Value = map[string]string{spec.LabelPrefix + "spec-digest": kube.JobDigest, "pulumi.com/skipAwait": "true"}
	// Only a whole property is safe to ignore. For a path inside one, older engines would give the new Job the old value.
	name := s.Disposable(wait.Role, o, After(after...), pulumi.IgnoreChanges([]string{"spec"}), pulumi.ReplaceOnChanges([]string{"metadata"})).Name()
	s.Provide(kube.JobName, name)
	wait.Name = kube.JobName
	return Job{s.Step(wait.Role, rule.Derive[step.Task](wait, o.Reads()...), Timeout(limit)), name}
}

func asJSON(value any) string {
	text, _ := json.Marshal(value) // only plain data
	return string(text)
}
