package resource

import (
	"github.com/pulumi/pulumi-go-provider/infer"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/component"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/contract"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/userpreflight"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/userverify"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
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
	a.Describe(u, "A user of a cluster and the Secret with its login, from any stack. `pulumi up` succeeds only once every host has it."+
		usage("user"))
	a.Describe(&u.Connection, "How to reach the cluster as this user.")
	a.Describe(&u.ConnectionSecret, "The Secret that holds the login.")
	a.Describe(&u.Password, "The password. It is empty with `passwordSha256Hex`.")
}

// User is the ClickHouseUser component.
func User() infer.InferredComponent {
	return component.New[*ClickHouseUser](component.Definition[spec.AppUser]{
		Check: func(u *spec.AppUser, resourceName string, check *rule.Check) {
			contract.CheckClusterRef(check, u.Cluster)
			u.Check(resourceName, check)
			contract.CheckPasswordSource(check, u)
			server.CheckUserSize(check, u)
		},
		Build: buildUser,
	})
}

func buildUser(u *spec.AppUser, children *child.Set) (pulumi.Map, error) {
	target, a := contract.TargetOfRef(u.Cluster), u.Account()
	password, hash, err := userPassword(u, children)
	if err != nil {
		return nil, err
	}
	children.Provide(kube.PasswordOf(a), password)
	// Keep the first owner's address, so that the resource still owns its user after the stack is renamed.
	owner := children.Pin("owner", pulumi.String(""), pulumi.String(children.Address()))
	children.Provide(kube.UserOwner, owner)
	draft := child.Input(children, server.UserDraft(u))
	digest := child.Sum(draft, hash, children.Text(target.ID, "cluster"))
	pinImage(&u.Attached, children, digest)

	files, check := userpreflight.Job(u, children.Marks)
	children.Provide(kube.MountedFiles, children.Disposable("preflight", files).Name())
	preflight := runJob(children, "preflight", check, u.Wait())
	patch := server.UserPatch(u)
	// Check that the installation still exists, or the patch would create it. A preflight that has already run does not run again to notice.
	children.RequireInUpdate("cluster", patch, preflight)
	revision, err := children.Revision("revision", digest, guard.ForUser(u), child.After(preflight))
	if err != nil {
		return nil, err
	}
	children.Provide(kube.TaskID, revision.TaskID)
	children.Provide(kube.UserFileText, pulumi.All(hash, owner, revision.TaskID).ApplyT(func(values []any) string {
		return server.UserFile(u, values[0].(string), values[1].(string), values[2].(string)).Value
	}).(pulumi.StringOutput))

	secret, location, publish := connectionSecret(target, a, children, "connection", revision)
	applied := children.Patch("user", patch, child.After(secret))
	publish(applied)
	children.Provide(kube.Applied, applied.Applied("configuration", "files", names.UserFile(u.Name)))
	verifyUser(u, children, revision)
	return pulumi.Map{
		"connection":       child.Input(children, target.ConnectionAs(a)),
		"connectionSecret": location,
		"password":         pulumi.ToSecret(password),
	}, nil
}

func verifyUser(u *spec.AppUser, children *child.Set, revision *child.Revision) {
	if !u.Account().HasRowFilters {
		runJob(children, "verify", userverify.Job(u), u.Wait())
		return
	}
	var access []pulumi.Resource
	for _, o := range userverify.Access(u) {
		access = append(access, children.Object("warnings", o, child.After(revision), unprotected))
	}
	verified := runJob(children, "verify", userverify.Job(u), u.Wait(), access...)
	children.Await(readWarnings(children, userverify.Warnings(u), verified, "name", "rowFilters"))
}

func userPassword(u *spec.AppUser, children *child.Set) (password, hash pulumi.StringOutput, err error) {
	if u.PasswordSource == nil {
		if password, hash = ownPassword(u.Account(), children, "password"); !u.Account().Kind.HasPlaintext() {
			password = children.Text("")
		}
		return password, hash, nil
	}
	// Gate the read on a revision of the source. A new taskID is unknown in a preview, so the preview skips a Secret that the update may yet create.
	source := server.PasswordSource(u)
	sourceRevision, err := children.Revision("source", child.Sum(child.Input(children, kube.Digest(source)), u.PasswordSource.Key), guard.Inputs{})
	if err != nil {
		return password, hash, err
	}
	password = children.UnknownText()
	if data, isKnown := children.Await(children.ReadOnceKnown("source", source, sourceRevision.TaskID).Data); isKnown {
		found, _ := data.(map[string]any)
		// A bad password fails only an update. In a preview, the same program may be about to correct the Secret.
		if text, err := server.SourcedPassword(u, children.Marks, found); err == nil {
			password = children.Text(text)
		} else if !children.Preview() {
			return password, hash, err
		}
	}
	password = pulumi.ToSecret(password).(pulumi.StringOutput)
	return password, child.Hash(password), children.Err()
}
