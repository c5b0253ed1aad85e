package step

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
)

// Token is part of URNs in users' stacks.
const Token = "kubernetes-clickhouse:state:Step"

// The inputs of a Step.
const (
	TaskInput      = "task"
	ArgumentsInput = "arguments"
	// ConnectionInput is a live.Connection as JSON text. It is secret and is in no output. Diff ignores it, so new
	// credentials do not run the Step again.
	ConnectionInput = "connection"
	// WitnessInput is a live.Witness as JSON text.
	WitnessInput = "witness"
	// OwnerInput is the URN of the component.
	OwnerInput = "owner"
	// ProblemInput is an error that the component has found. A Step that has one fails with it. Reporting it here fails only a real update:
	// a refresh or a destroy that runs the program goes on.
	ProblemInput = "problem"
	// IdentityInput makes Pulumi replace the Step when it changes, and so run the old one's Delete.
	IdentityInput = "identity"
)

// Resource serves the Steps.
type Resource struct{}

// Check implements middleware.CustomResource.
func (Resource) Check(_ context.Context, req p.CheckRequest) (p.CheckResponse, error) {
	return p.CheckResponse{Inputs: req.Inputs}, nil
}

// Diff leaves out the connection and the witness. Pulumi stores the new ones all the same, so Delete gets the newest.
// After a failure Pulumi keeps the old inputs, so the next update runs the Step again.
func (Resource) Diff(_ context.Context, req p.DiffRequest) (p.DiffResponse, error) {
	differs := func(key string) bool {
		return req.Inputs.Get(key).HasComputed() || !reflect.DeepEqual(plain(req.OldInputs.Get(key)), plain(req.Inputs.Get(key)))
	}
	// The identity is unknown in this preview. It seldom changes, and the arguments only repeat it, so report no change.
	if req.Inputs.Get(IdentityInput).IsComputed() {
		return p.DiffResponse{}, nil
	}
	if differs(IdentityInput) {
		return p.DiffResponse{HasChanges: true, DetailedDiff: map[string]p.PropertyDiff{IdentityInput: {Kind: p.UpdateReplace, InputDiff: true}}}, nil
	}
	changes := map[string]p.PropertyDiff{}
	for _, key := range []string{ArgumentsInput, ProblemInput} {
		if differs(key) {
			changes[key] = p.PropertyDiff{Kind: p.Update, InputDiff: true}
		}
	}
	return p.DiffResponse{HasChanges: len(changes) > 0 || plain(req.State.Get("skipped")) == true, DetailedDiff: changes}, nil
}

// Create implements middleware.CustomResource.
func (Resource) Create(ctx context.Context, req p.CreateRequest) (p.CreateResponse, error) {
	outputs, err := apply(ctx, req.Urn, req.Properties, req.DryRun)
	return p.CreateResponse{ID: "step", Properties: outputs}, err
}

// Update implements middleware.CustomResource.
func (Resource) Update(ctx context.Context, req p.UpdateRequest) (p.UpdateResponse, error) {
	if plain(req.Inputs.Get(TaskInput)) == NameOf(Reach{}) {
		after := linkOf(req.Inputs)
		refusedAt, _ := plain(req.State.Get("refusedAt")).(string)
		if err := refuseReplacedProvider(ctx, linkOf(req.OldInputs), after, refusedAt, req.DryRun); err != nil && req.DryRun {
			return p.UpdateResponse{}, err
		} else if err != nil {
			// After a failed update Pulumi keeps the old inputs. It stores new outputs only if the failure is reported as partial.
			state := req.State.Set("refusedAt", property.New(after.Witness.UID))
			return p.UpdateResponse{Properties: state, PartialState: &p.InitializationFailed{Reasons: []string{err.Error()}}}, err
		}
	}
	outputs, err := apply(ctx, req.Urn, req.Inputs, req.DryRun)
	return p.UpdateResponse{Properties: outputs}, err
}

// Read changes nothing. A Step stands for work that was done, and not for something that could drift.
func (Resource) Read(_ context.Context, req p.ReadRequest) (p.ReadResponse, error) {
	return p.ReadResponse{ID: req.ID, Properties: req.Properties, Inputs: req.Inputs}, nil
}

func apply(ctx context.Context, urn resource.URN, inputs property.Map, isPreview bool) (property.Map, error) {
	outputs := property.Map{}
	if isPreview {
		return outputs.Set("notes", property.New(property.Computed)), nil
	}
	task, err := taskOf(inputs)
	if err != nil {
		return outputs, err
	}
	link, log := linkOf(inputs), pulumiLog{p.GetLogger(ctx)}
	r := &Run{Log: log, IsDiscreet: inputs.Get(ArgumentsInput).Secret()}
	problem, _ := plain(inputs.Get(ProblemInput)).(string)
	if _, applies := task.(applier); !link.Renders && (applies || problem != "") {
		r.Kube, err = link.Prove(ctx, link.Witness)
		switch {
		case err != nil && link.SkipsUnreachable:
			log.Warn("Skipped, as skipUpdateUnreachable is set: " + err.Error())
			outputs = outputs.Set("skipped", property.New(true))
		case problem != "":
			return outputs, errors.New(problem)
		case err != nil:
			return outputs, err
		default:
			if err := crewOf(link.Witness).work(ctx, urn.Name(), r, task); err != nil {
				return outputs, err
			}
		}
	}
	return outputs.Set("notes", property.New(strings.Join(r.Notes, "\n")).WithSecret(r.IsDiscreet)), nil
}

// Delete runs the task's Delete. Each error names a command that gets past it, so that a stack is never stuck.
func (Resource) Delete(ctx context.Context, req p.DeleteRequest) error {
	task, err := taskOf(req.OldInputs)
	link, log := linkOf(req.OldInputs), pulumiLog{p.GetLogger(ctx)}
	if owner, _ := plain(req.OldInputs.Get(OwnerInput)).(string); err == nil && !link.Renders {
		err = remove(ctx, task, link, &Run{Log: log, IsDiscreet: req.OldInputs.Get(ArgumentsInput).Secret(), owner: owner})
	}
	if _, hasRemedy := errors.AsType[refusal](err); err == nil || hasRemedy {
		return err
	}
	return fmt.Errorf("%w\nTo go on without this step, run: pulumi state delete --yes %s", err, shellWord(string(req.Urn)))
}

const waysOut = "\nIf this is an update that removes the resource, put it back, run pulumi up to store the newest credentials, and remove it again." +
	"\nIf this is a destroy and the credentials have expired, run pulumi destroy --run-program" +
	"\nIf this is a destroy and the cluster is gone, run PULUMI_K8S_DELETE_UNREACHABLE=true pulumi destroy"

// remove runs a task's Delete. If the plugin cannot reach the cluster, the Kubernetes provider still may, with newer credentials. So a task
// that guards or deletes data fails in that case, and any other is skipped with a warning.
func remove(ctx context.Context, task Task, link link, r *Run) (err error) {
	d, deletes := task.(deleter)
	if purge, isPurge := task.(Purge); !deletes || isPurge && purge.Job == nil {
		return nil
	}
	r.Kube, err = link.Prove(ctx, link.Witness)
	failure := ""
	switch task.(type) {
	case Purge:
		failure = "the data in the bucket has not been deleted"
	case InUse, Held:
		// These only read the installation, so they can do without the witness.
		if failure = "cannot tell whether another resource still needs the cluster"; errors.Is(err, live.ErrNoWitness) {
			r.Kube, err = link.Probe(ctx, link.Witness.Namespace)
		}
	}
	switch {
	case err == nil:
		return d.Delete(ctx, r)
	case failure != "" && !link.ForgetsUnreachable():
		return fmt.Errorf("%s: %w.%s", failure, err, waysOut)
	}
	r.Log.Warn("This step is skipped: " + err.Error() + ".")
	return nil
}

// refusal is an error of Delete that has a remedy of its own.
type refusal string

func (r refusal) Error() string { return string(r) }

func asJSON(value any) string {
	text, _ := json.Marshal(value) // only plain data
	return string(text)
}

func shellWord(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func taskOf(inputs property.Map) (Task, error) {
	name, _ := plain(inputs.Get(TaskInput)).(string)
	return Decode(name, plain(inputs.Get(ArgumentsInput)))
}

// plain converts a value to the types of encoding/json, and drops secret marks. An unknown value becomes nil.
func plain(value property.Value) any {
	switch {
	case value.IsMap():
		entries := map[string]any{}
		for key, entry := range value.AsMap().All {
			entries[key] = plain(entry)
		}
		return entries
	case value.IsArray():
		elements := []any{}
		for _, element := range value.AsArray().All {
			elements = append(elements, plain(element))
		}
		return elements
	case value.IsString():
		return value.AsString()
	case value.IsNumber():
		return value.AsNumber()
	case value.IsBool():
		return value.AsBool()
	}
	return nil
}

// link is how a Step reaches its cluster. What a preview does not know yet is empty.
type link struct {
	live.Connection
	Witness live.Witness
}

// fresh has the connections that components have seen in this process, keyed by provider reference. Under pulumi destroy --run-program,
// these have the new credentials, while a Step's stored inputs have the old ones.
var fresh sync.Map

// Remember has the Steps of this process use a connection in place of an older one to the same provider.
func Remember(c live.Connection) { fresh.Store(c.Provider, c) }

func linkOf(inputs property.Map) (l link) {
	for key, into := range map[string]any{ConnectionInput: &l.Connection, WitnessInput: &l.Witness} {
		text, _ := plain(inputs.Get(key)).(string)
		_ = json.Unmarshal([]byte(text), into) // it is ours, or unknown
	}
	if newer, isThere := fresh.Load(l.Provider); isThere {
		l.Connection = newer.(live.Connection)
	}
	return l
}

type pulumiLog struct{ logger p.Logger }

func (l pulumiLog) Status(line string) { l.logger.InfoStatus(line) }
func (l pulumiLog) Warn(line string)   { l.logger.Warning(line) }
func (l pulumiLog) Inform(line string) { l.logger.Info(line) }
