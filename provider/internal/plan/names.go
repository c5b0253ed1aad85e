package plan

import (
	"slices"
	"time"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
)

// Names are those that a cluster is about to use.
type Names struct {
	Cluster string   `json:"cluster"`
	Users   []string `json:"users,omitempty"`
	// Adopts is set if the cluster may take over an installation of its name.
	Adopts bool `json:"adopts,omitempty"`
}

// AreFree refuses a cluster name or a user name that is already taken. running is the installation that has the cluster's name, or nil.
func (n Names) AreFree(running *catalog.Installation) Plan {
	if running == nil {
		return Plan{}
	}
	// An older Kubernetes provider would take it over with no warning.
	if !n.Adopts && !running.Spec.HasOwnLogin() {
		return refuse("name: a ClickHouseInstallation of this name exists, and was made some other way. Use another name, or take it over with adoptExisting: true")
	}
	owners := running.UserOwners()
	if at := slices.IndexFunc(n.Users, func(user string) bool { return owners[user] != "" }); at >= 0 {
		return refuse("users: %s belongs to a ClickHouseUser. Use another name, or remove it there first", n.Users[at])
	}
	return Plan{}
}

// UserNameIsFree refuses a ClickHouseUser that would replace that of another stack, or hide a user that was made by SQL.
// madeBySQL has an answer from each host that is ready. A paused cluster has none, and takes new users too.
func UserNameIsFree(currentOwner, owner string, madeBySQL []catalog.Answer[bool]) Plan {
	switch {
	case currentOwner != "" && currentOwner != owner:
		return refuse("name: this user belongs to the ClickHouseUser %s. Use another name, or remove it there first", currentOwner)
	case slices.ContainsFunc(madeBySQL, func(a catalog.Answer[bool]) bool { return a.Err == nil && a.Value }):
		return refuse("name: a user of this name was made by SQL. Use another name, or drop it first")
	}
	// Without a Keeper each host has users of its own, so every answer counts.
	if at := slices.IndexFunc(madeBySQL, func(a catalog.Answer[bool]) bool { return a.Err != nil }); at >= 0 {
		return wait(Obstacle{
			What: "Could not list the cluster's users on " + madeBySQL[at].Host, Err: madeBySQL[at].Err, Patience: time.Minute, Remedy: "Once that is fixed, run pulumi up.",
		})
	}
	return Plan{}
}
