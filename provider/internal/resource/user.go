package resource

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"

	"github.com/pulumi/pulumi-go-provider/infer"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/component"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/contract"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/userpreflight"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
)

// ClickHouseUser declares the outputs of the resource of that name.
type ClickHouseUser struct {
	pulumi.ResourceState
	Connection       contract.Connection     `pulumi:"connection"`
	ConnectionSecret contract.SecretLocation `pulumi:"connectionSecret"`
	Password         string                  `pulumi:"password" provider:"secret"`
}

// Annotate declares descriptions.
func (u *ClickHouseUser) Annotate(a infer.Annotator) {
	a.Describe(u, "A user of a cluster, and the Secret with its credentials. It can be in any stack. `pulumi up` succeeds only once every host has it."+
		usage("user"))
	a.Describe(&u.Connection, "How to reach the cluster as this user.")
	a.Describe(&u.ConnectionSecret, "The Secret that holds the credentials.")
	a.Describe(&u.Password, "The password. It is empty with `passwordSha256Hex`.")
}

// User is the ClickHouseUser component.
func User() infer.InferredComponent {
	return component.New[*ClickHouseUser](component.Definition[spec.AppUser]{
		Check: func(u *spec.AppUser, resourceName string, check *rule.Check) {
			contract.CheckClusterRef(check, u.Cluster)
			u.CheckAndFill(resourceName, check)
			contract.CheckPasswordSource(check, u)
			server.CheckUserSize(check, u)
		},
		Build: buildUser,
	})
}

func buildUser(u *spec.AppUser, children *child.Set) (pulumi.Map, error) {
	target, a := contract.TargetOfRef(u.Cluster), u.Account()
	reach := children.Connect(kube.OfTarget(target), step.UserAccess(target.Name), nil)
	password, hash, err := userPassword(u, children)
	if err != nil {
		return nil, err
	}
	children.Provide(kube.PasswordOf(a), password)
	// Keep the first owner's address, so that the resource still owns its user after the stack is renamed.
	owner := children.Pin("owner", pulumi.String(""), pulumi.String(children.Address()))
	children.Provide(kube.UserOwner, owner)
	who, reads, limit := step.User{Cluster: target.Name, Name: u.Name}, server.UserInputs(u), child.Timeout(u.Wait())
	// A preview does not look, because the same program may create the cluster again during the update.
	if address, isKnown := children.Await(owner); isKnown && !children.Preview() {
		if _, err := children.Look(lookLimit, reads, func(ctx context.Context, r *step.Run) error { return who.Review(ctx, r, address.(string)) }); err != nil {
			return nil, err
		}
	}
	if err := reviewFilters(u, children, who); err != nil {
		return nil, err
	}
	digest := child.Sum(child.Input(children, server.UserDraft(u)), hash, children.Text(target.ID, "cluster"))
	pinImage(&u.Attached, children, digest)
	files, check := userpreflight.Job(u, children.Marks)
	children.Provide(kube.MountedFiles, children.Disposable("preflight", files, child.After(reach)).Name())
	precheck := step.UserPrecheck{User: who, Owner: kube.UserOwner, RerunOn: []string{target.ID, kube.MountedFiles}}
	prechecked := children.Step("precheck", rule.Derive[step.Task](precheck, reads...), child.After(reach), limit)
	revision, err := children.Revision("revision", digest, guard.Inputs{}, child.After(runJob(children, "preflight", check, u.Wait(), prechecked).Step))
	if err != nil {
		return nil, err
	}
	children.Provide(kube.TaskID, revision.TaskID)
	children.Provide(kube.UserFileText, pulumi.All(hash, owner, revision.TaskID).ApplyT(func(values []any) string {
		return server.UserFile(u, values[0].(string), values[1].(string), values[2].(string)).Value
	}).(pulumi.StringOutput))

	secret, location, publish := connectionSecret(target, a, children, "connection", revision)
	login := children.Text(path.Join(target.Namespace, target.Name, u.Name), "cluster", "name")
	logout := children.StepFor("logout", login, rule.Derive[step.Task](step.Logout{User: who}, "cluster", "name"), child.After(revision), limit)
	applied := children.Patch("user", server.UserPatch(u), child.After(secret, logout))
	children.Provide(kube.Applied, applied.Applied("configuration", "files", names.UserFile(u.Name)))
	task := step.UserLoaded{User: who, TaskID: kube.TaskID, Applied: kube.Applied}
	published := publish(children.Step("loaded", rule.Derive[step.Task](task, reads...), child.After(applied), limit))
	settled := children.Step("settled", rule.Derive[step.Task](step.UserSettled(task), reads...), child.After(published), limit)
	checkFilters(u, children, who, settled)
	return pulumi.Map{
		"connection":       child.Input(children, target.ConnectionAs(a)),
		"connectionSecret": location,
		"password":         pulumi.ToSecret(password),
	}, nil
}

// reviewFilters refuses row filters that would hide tables which the user reads now. It runs in a preview too, where a failure
// to read the cluster is ignored.
func reviewFilters(u *spec.AppUser, children *child.Set, who step.User) error {
	if len(u.RowFilters) == 0 {
		return nil
	}
	var refusal string
	_, err := children.Look(lookLimit, server.UserInputs(u), func(ctx context.Context, r *step.Run) (err error) {
		refusal, err = who.ReviewFilters(ctx, r, filteredTables(u.Account()))
		return err
	})
	if refusal != "" {
		return errors.New(refusal)
	}
	if children.Preview() {
		return nil
	}
	return err
}

// checkFilters checks that the user's row filters hold. It passes a fault to a Step, so that it fails an update
// but not a refresh or a destroy.
func checkFilters(u *spec.AppUser, children *child.Set, who step.User, settled *child.Step) {
	if !u.Account().HasRowFilters {
		return
	}
	problem := ""
	if _, hasRun := children.HasRun(settled); hasRun && !children.Preview() {
		if _, err := children.Look(lookLimit, server.UserInputs(u), func(ctx context.Context, r *step.Run) error {
			warnings, err := who.CheckFilters(ctx, r)
			showWarnings(children, slices.Compact(slices.Sorted(slices.Values(warnings))), "name", "rowFilters")
			return err
		}); err != nil {
			problem = err.Error()
		}
	}
	children.StepWithProblem("health", rule.Derive[step.Task](step.Health{}), problem, child.After(settled), gateLimit)
}

func userPassword(u *spec.AppUser, children *child.Set) (password, hash pulumi.StringOutput, err error) {
	if u.PasswordSource == nil {
		if password, hash = ownPassword(u.Account(), children, "password"); !u.Account().Kind.HasPlaintext() {
			password = children.Text("")
		}
		return password, hash, nil
	}
	source, text := contract.PasswordSource(u), ""
	hasLooked, err := children.Look(lookLimit, server.PasswordSourceInputs, func(ctx context.Context, r *step.Run) error {
		secret, err := live.Find[corev1.Secret](ctx, r.Kube.In(source.Namespace), live.Secrets, source.Name)
		if err == nil {
			text, err = server.SourcedPassword(u, children.Marks, secret)
		}
		return err
	})
	switch {
	case hasLooked && err == nil:
		password = children.Text(text)
	// In a preview, the same program may be about to make or to correct the Secret.
	case children.Preview():
		password = children.UnknownText()
	default:
		return password, hash, cmp.Or(err, children.Err(), errors.New("passwordSource: cannot be read, as the plugin has no cluster to look at"))
	}
	password = pulumi.ToSecret(password).(pulumi.StringOutput)
	return password, child.Hash(password), children.Err()
}
