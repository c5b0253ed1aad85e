package server

import (
	"github.com/beevik/etree"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/contract"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// UserInputs decide a ClickHouseUser's file, apart from its password.
func UserInputs(u *spec.AppUser) []rule.Path { return append(AccountInputs(u.Account()), "cluster") }

// UserFile is the users.d file that defines a ClickHouseUser. The whole user is in this one key of the installation, so that
// only one field manager can own it.
func UserFile(u *spec.AppUser, hash, owner, taskID string) rule.Derived[string] {
	own := access{kube.Tree{}, kube.Tree{}, kube.Tree{}}
	target := contract.TargetOfRef(u.Cluster)
	own.add(target, u.Account(), hash, spec.Settings{})
	own.users[u.Name+"/grants/query"] = grantsOf(u.Account(), target.Version())
	own.profiles[names.OwnerProfile(u.Name)+"/log_comment"] = "owner=" + owner + " " + taskID
	return rule.Derive(XMLFile(func(root *etree.Element) {
		own.write(root)
		// This merges with the cluster's definition of the role, and lets the file load where there is none.
		ElementAt(root, "roles/"+spec.EnginesRole)
		addRowFilters(root, u.Account())
	}), UserInputs(u)...)
}

// UserDraft is UserFile without the password, owner and revision, for use before those are known.
func UserDraft(u *spec.AppUser) rule.Derived[string] { return UserFile(u, lockedHash, "", "") }

// UserPatch puts the user's file into the cluster's installation.
func UserPatch(u *spec.AppUser) kube.Object {
	o := installationPatch(kube.OfTarget(contract.TargetOfRef(u.Cluster)))
	o.Content = rule.Derive(kube.Tree{"spec": kube.Tree{"configuration": kube.Tree{"files": kube.Tree{names.UserFile(u.Name): kube.UserFileText}}}}, UserInputs(u)...)
	return o
}

// CheckUserSize refuses a user whose file Kubernetes could not hold.
func CheckUserSize(check *rule.Check, u *spec.AppUser) {
	if check.Err() != nil {
		return
	}
	if size := len(UserDraft(u).Value); size > spec.MaxRenderedBytes {
		check.OnKey("grants").Refuse("with settings and rowFilters, comes to %d KiB, and the limit is 900 KiB. Keep bulk data in a table.", (size+1023)>>10)
	}
}
