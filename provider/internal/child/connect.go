package child

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
)

// link is how a component and its Steps reach the cluster.
type link struct {
	// connection and witness are inputs of each Step.
	connection, witness pulumi.Input
	// kube is nil if the component cannot read the cluster: the provider renders files, or the cluster is unreachable.
	kube *live.Kube
	// isProven is false in a preview that has yet to create the witness. That preview only reads.
	isProven bool
	renders  bool
}

// Connect finds the cluster of the children's Kubernetes provider, and returns the child that every other must come after.
// In an update, that child fails unless the plugin can reach the cluster and has the rights and the routes that it needs.
func (s *Set) Connect(owner kube.Owner, access step.Access, after pulumi.Resource) pulumi.Resource {
	made := s.Disposable("witness", owner.AutoNamed("v1", "ConfigMap"), After(after))
	witness := pulumi.All(made.ID(), made.Metadata).ApplyT(func(values []any) live.Witness {
		text := func(key string) string {
			value, _ := values[1].(map[string]any)[key].(string)
			return value
		}
		return live.Witness{Namespace: text("namespace"), Name: text("name"), UID: text("uid")}
	})
	s.link = link{connection: pulumi.ToSecret(s.UnknownText()), witness: witness.ApplyT(asJSON)}
	stored, _ := s.Await(witness)
	known, _ := stored.(live.Witness)

	problem := ""
	if connection, isKnown := s.connectionOf(made); isKnown {
		step.Remember(connection)
		s.link.connection, s.link.renders = pulumi.ToSecret(pulumi.String(asJSON(connection))), connection.Renders
		if err := s.open(connection, known, owner, access); err != nil && s.Preview() {
			s.Warn("This preview cannot look at the cluster, so it does not say what the update will do there: " + err.Error() + ".")
		} else if err != nil {
			problem = err.Error()
		}
	} else if s.Preview() {
		s.Inform("This preview cannot look at the cluster, as the Kubernetes provider's configuration is not known yet.")
	}
	s.Provide(kube.Witness, witness.ApplyT(func(w any) string { return w.(live.Witness).UID }).(pulumi.StringOutput))
	reach := s.StepWithProblem("reach", rule.Derive[step.Task](step.Reach{Witness: kube.Witness}), problem, Timeout(time.Minute))
	s.Await(reach.Notes)
	return reach
}

// open connects to the cluster and sets link.kube. It leaves that nil if the provider renders files, or if the
// name or the namespace is unknown.
func (s *Set) open(connection live.Connection, witness live.Witness, owner kube.Owner, access step.Access) (err error) {
	var k *live.Kube
	ctx := s.ctx.Context()
	switch {
	case connection.Renders, s.Marks.Unknown.Touches(owner.Reads("name", "namespace")...):
		return nil
	case witness.UID != "":
		if k, err = connection.Prove(ctx, witness); err == nil && !s.Preview() {
			err = access.Check(ctx, k)
		}
	case s.Preview():
		k, err = connection.Probe(ctx, owner.Namespace)
	}
	if err == nil {
		s.link.kube, s.link.isProven = k, witness.UID != ""
	}
	return err
}

// connectionOf returns the configuration of the provider that has made a child.
func (s *Set) connectionOf(made *Object) (_ live.Connection, isKnown bool) {
	// An update with --target does not create a new child that it leaves out. The child then has no ID, and there is no connection.
	id, _ := s.Await(made.ID())
	urn, isKnown := s.Await(made.URN())
	if !isKnown || !s.Preview() && (id == nil || id == pulumi.ID("")) {
		return live.Connection{}, false
	}
	child, err := s.getResource(string(urn.(pulumi.URN)))
	if err != nil && s.Preview() {
		return live.Connection{}, false
	}
	reference, _ := child["provider"].(string)
	end := strings.LastIndex(reference, "::")
	if err != nil || end < 0 {
		s.err = errors.Join(s.err, err, errOldEngine)
		return live.Connection{}, false
	}
	provider, err := s.getResource(reference[:end])
	s.err = errors.Join(s.err, err)
	config, _ := provider["state"].(map[string]any)
	// An unknown value arrives as nil. It must not be treated as absent, or the plugin would connect to the
	// cluster of the default kubeconfig.
	return live.ConnectionOf(reference, config), err == nil && !slices.Contains(slices.Collect(maps.Values(config)), nil)
}

func (s *Set) getResource(urn string) (found map[string]any, err error) {
	// Invoke would refuse an answer that holds a secret.
	_, err = s.ctx.InvokePackageRaw("pulumi:pulumi:getResource", map[string]any{"urn": urn}, &found, "")
	return found, err
}

// errOldEngine names the first version of Pulumi that reports which provider made a resource.
var errOldEngine = errors.New("this package needs Pulumi 3.158.0 or later")

// RequireEngine fails on a Pulumi CLI that is too old, before any child is made.
func (s *Set) RequireEngine() error {
	urn, _ := s.Await(s.parent.URN())
	found, err := s.getResource(fmt.Sprint(urn))
	if _, namesProvider := found["provider"]; err == nil && !namesProvider {
		return errOldEngine
	}
	return s.err
}

// CanLook says whether Look can read the cluster, and whether the witness has proven that it is the provider's cluster.
func (s *Set) CanLook() (can, isProven bool) { return s.link.kube != nil, s.link.isProven }

// Renders says whether the provider writes files, so that there is no cluster.
func (s *Set) Renders() bool { return s.link.renders }

// A preview gives each look this long.
const previewLimit = 20 * time.Second

// Look runs work that only reads the cluster, and returns its error. It does nothing if there is no connection, or if one of the inputs in
// reads is unknown. If one is secret, the work hides any message that could quote it.
func (s *Set) Look(limit time.Duration, reads []rule.Path, work func(context.Context, *step.Run) error) (hasLooked bool, _ error) {
	if s.link.kube == nil || s.err != nil || s.Marks.Unknown.Touches(reads...) {
		return false, nil
	}
	if s.Preview() {
		limit = previewLimit
	}
	ctx, cancel := context.WithTimeout(s.ctx.Context(), limit)
	defer cancel()
	return true, work(ctx, &step.Run{Kube: s.link.kube, Log: s, IsDiscreet: s.Marks.Secret.Touches(reads...), IsHasty: s.Preview()})
}
