package resource

import (
	"github.com/pulumi/pulumi-go-provider/infer"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/component"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// ClickHouseUser declares the outputs of the resource of that name.
type ClickHouseUser struct {
	pulumi.ResourceState
	Connection       spec.Connection     `pulumi:"connection"`
	ConnectionSecret spec.SecretLocation `pulumi:"connectionSecret"`
	Password         string              `pulumi:"password" provider:"secret"`
}

// Annotate declares descriptions.
func (u *ClickHouseUser) Annotate(a infer.Annotator) {
	a.Describe(u, "A user of a cluster and the Secret with its login, from any stack. `pulumi up` succeeds only once every host has it.")
	a.Describe(&u.Connection, "How to reach the cluster as this user.")
	a.Describe(&u.ConnectionSecret, "The Secret that holds the login.")
	a.Describe(&u.Password, "The password. It is empty with `passwordSha256Hex`.")
}

// User is the ClickHouseUser component.
func User() infer.InferredComponent {
	return component.New[*ClickHouseUser](component.Definition[spec.AppUser]{
		Check: func(u *spec.AppUser, resourceName string, check *rule.Check) {
			u.Check(resourceName, check)
			names.CheckSource(u, check)
		},
		Build: buildUser,
	})
}

func buildUser(u *spec.AppUser, children *child.Set) (pulumi.Map, error) {
	c, a := u.Target(), u.Account()
	password, hash, err := userPassword(u, children)
	if err != nil {
		return nil, err
	}
	children.Provide(render.PasswordOf(a), password)
	// The first owner stays, so that renaming a stack does not make it a stranger.
	owner := children.Pin("owner", pulumi.String(""), pulumi.String(children.Address()))
	children.Provide(render.Owner, owner)
	draft := child.Marked(children, render.UserDraft(u))
	digest := child.Sum(draft, hash, children.Text(u.ClusterID(), "cluster"))
	pinImage(&u.Attached, children, digest)

	files, check := render.UserPreflight(u, children.Marks)
	children.Provide(render.MountedFiles, children.Disposable("preflight", files).Name())
	preflight := children.Disposable("preflight", check, jobTimeout(u.Wait()))
	patch := render.UserPatch(u)
	// A patch would create an installation that is gone, and a preflight that has run does not run again.
	children.RequireInUpdate("cluster", patch, preflight)
	revision, err := children.Revision("revision", digest, spec.Guarded{}, child.After(preflight))
	if err != nil {
		return nil, err
	}
	children.Provide(render.TaskID, revision.TaskID)
	children.Provide(render.UserFileText, pulumi.All(hash, owner, revision.TaskID).ApplyT(func(values []any) string {
		return render.UserFile(u, values[0].(string), values[1].(string), values[2].(string)).Value
	}))

	secret, location, publish := connectionSecret(c, a, children, "connection", revision)
	applied := children.Patch("user", patch, child.After(secret))
	publish(applied)
	children.Provide(render.Applied, applied.Applied("configuration", "files", names.UserFile(u.Name)))
	children.Disposable("verify", render.UserVerify(u), jobTimeout(u.Wait()))
	return pulumi.Map{
		"connection":       child.Marked(children, render.ConnectionAs(c, a)),
		"connectionSecret": location,
		"password":         pulumi.ToSecret(password),
	}, nil
}

func userPassword(u *spec.AppUser, children *child.Set) (password, hash pulumi.StringOutput, err error) {
	if u.PasswordSource == nil {
		if password, hash = ownPassword(u.Account(), children, "password"); !u.Account().Kind.IsKnown() {
			password = children.Text("")
		}
		return password, hash, nil
	}
	// A new taskID is unknown in a preview, where the same program may yet create the Secret.
	source := render.UserSource(u)
	isNew, err := children.Revision("source", child.Sum(child.Marked(children, render.Digest(source)), u.PasswordSource.Key), spec.Guarded{})
	if err != nil {
		return password, hash, err
	}
	password = children.UnknownText()
	if data, isKnown := children.Require(children.ReadOnceKnown("source", source, isNew.TaskID).Data); isKnown {
		found, _ := data.(map[string]any)
		// The same program may yet mend it, too.
		if text, err := render.SourcedPassword(u, children.Marks, found); err == nil {
			password = children.Text(text)
		} else if !children.Preview() {
			return password, hash, err
		}
	}
	password = pulumi.ToSecret(password).(pulumi.StringOutput)
	return password, child.Hash(password), children.Err()
}
