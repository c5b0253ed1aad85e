package step

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// login is the content of the Secret with a cluster's credentials for Keeper. The plugin writes that Secret itself, outside any stack,
// because the tree in Keeper can outlive a destroy and is useless without it.
type login struct {
	// identity is the user:password that the servers use. former is the previous one, which is kept until no node's ACL needs it.
	identity, former string
	// isAdopted records that the tree was made some other way, and that others may use it.
	isAdopted bool
	// isStored is set if the Secret exists, even with nothing in it.
	isStored bool
}

func readLogin(ctx context.Context, k *live.Kube, cluster string) (login, error) {
	secret, err := live.Find[corev1.Secret](ctx, k, live.Secrets, names.Cluster{Name: cluster}.KeeperLogin())
	if secret == nil {
		return login{}, err
	}
	return login{server.IdentityIn(string(secret.Data[server.KeeperLoginKey])), string(secret.Data["former"]), secret.Data["adopted"] != nil, true}, nil
}

func (l login) store(ctx context.Context, k *live.Kube, cluster string) error {
	secret := &corev1.Secret{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: metav1.ObjectMeta{Name: names.Cluster{Name: cluster}.KeeperLogin(), Labels: map[string]string{"app.kubernetes.io/name": "clickhouse", "app.kubernetes.io/instance": cluster}},
		// In a patch, nil removes a key.
		Data: map[string][]byte{server.KeeperLoginKey: nil, "former": nil, "adopted": nil},
	}
	if l.identity != "" {
		secret.Data[server.KeeperLoginKey] = []byte(server.KeeperLoginFile(l.identity))
	}
	if l.former != "" {
		secret.Data["former"] = []byte(l.former)
	}
	if l.isAdopted {
		secret.Data["adopted"] = []byte("true")
	}
	// A create would store a nil as an empty value. So the Secret is created with no data, and then patched.
	return k.Put(ctx, live.Secrets, secret.Name, &corev1.Secret{TypeMeta: secret.TypeMeta, ObjectMeta: secret.ObjectMeta}, tree{"data": secret.Data})
}

func newIdentity() string { return "clickhouse:" + rand.Text() }

// KeeperLogin writes the Secret with the credentials for Keeper, before the servers change. It does so only where that
// cannot lock a running server out.
type KeeperLogin struct {
	KeeperRoute
	// Given is keeper.external.identitySecretRef, or nil.
	Given *spec.SecretKey `json:"given,omitempty"`
	// Adopts is set while a tree in an external Keeper is being adopted.
	Adopts bool `json:"adopts,omitempty"`
	// HasOwnLogin is set if the user's settings or files give the servers credentials for Keeper.
	HasOwnLogin bool `json:"hasOwnLogin,omitempty"`
	// Discards is set under deletionPolicy Delete, where a destroy deletes the tree with the cluster.
	Discards bool     `json:"discards,omitempty"`
	RerunOn  []string `json:"rerunOn"`
}

// Apply generates credentials only for a new cluster. A cluster that already has volumes gets them from CloseKeeper, because its servers
// restart one at a time but must all get the credentials at once.
func (t KeeperLogin) Apply(ctx context.Context, r *Run) error {
	var next login
	var found catalog.Workload
	if err := r.until(ctx, t.Prefix, func() (p plan.Plan, _ error) {
		stored, err := readLogin(ctx, r.Kube, t.Name)
		if err != nil {
			return p, err
		}
		if found, err = catalog.ReadWorkload(ctx, r.Kube, t.Layout); err != nil {
			return p, err
		}
		if next, err = t.choose(ctx, r.Kube, found, stored); err != nil || next == stored {
			return p, err
		}
		if err = next.store(ctx, r.Kube, t.Name); err == nil {
			r.deliverFiles(ctx, found.Hosts())
		}
		return p, err
	}); err != nil {
		return err
	}
	running := found.Running(found.Hosts())
	if next.former == "" || len(running) == 0 || found.Installation == nil {
		return nil
	}
	// The credentials have changed. Until the servers reload, they create nodes that the new credentials cannot read, so close the tree now
	// and not at the end of the update.
	return CloseKeeper{KeeperRoute: t.KeeperRoute, IsSecure: found.Installation.Spec.RequiresTLS()}.closeFor(ctx, r, running)
}

// choose returns what the Secret should hold.
func (t KeeperLogin) choose(ctx context.Context, k *live.Kube, found catalog.Workload, stored login) (next login, err error) {
	running := found.Running(found.Hosts())
	if stored.identity == "" && len(running) > 0 {
		// The Secret may have been lost, so try the copy on a server's volume. A host on a new volume needs the credentials before the
		// update can go on. If no copy can be read, CloseKeeper reports that.
		stored.identity, _ = catalog.ReadKeptIdentity(ctx, k, running)
	}
	if t.HasOwnLogin && stored.identity != "" {
		return next, &obstacleError{plan.Obstacle{
			What: "zookeeper/identity: the cluster's tree is closed with the login in the Secret " + names.Cluster{Name: t.Name}.KeeperLogin(), IsFinal: true,
			Remedy: "Remove that setting. An external Keeper takes another login from keeper.external.identitySecretRef.",
		}}
	}
	next = stored
	next.isAdopted = stored.isAdopted || t.Adopts
	if !stored.isStored && stored.identity == "" && !t.Adopts && t.Members == nil && found.Installation != nil {
		// Users remove adoptExisting after an adoption, so it may be unset here. An adopted installation is recognised by being older than
		// the cluster's internal Secret.
		own, err := live.Find[corev1.Secret](ctx, k, live.Secrets, names.Cluster{Name: t.Name}.InternalSecret())
		if err != nil {
			return next, err
		}
		next.isAdopted = own != nil && found.Installation.CreationTimestamp.Before(&own.CreationTimestamp)
	}
	if t.Given != nil {
		next.identity, err = t.givenIdentity(ctx, k)
	} else if stored.identity == "" && t.IsPrivate && !t.HasOwnLogin && !next.isAdopted && len(found.Claims)+len(found.Pods) == 0 {
		next.identity = newIdentity()
	}
	if err == nil && stored.identity != "" && next.identity != stored.identity {
		next.former, err = stored.identity, t.admit(ctx, k, found, stored, next.identity)
	}
	return next, err
}

func (t KeeperLogin) givenIdentity(ctx context.Context, k *live.Kube) (string, error) {
	secret, err := live.Find[corev1.Secret](ctx, k, live.Secrets, t.Given.Name)
	if err != nil {
		return "", err
	}
	flaw := "there is no such Secret beside the cluster. Create it"
	if secret != nil {
		identity := strings.TrimSpace(strings.TrimPrefix(string(secret.Data[t.Given.Key]), "\uFEFF"))
		// ClickHouse Keeper does not accept a colon in the password.
		if user, password, _ := strings.Cut(identity, ":"); user != "" && password != "" && !strings.Contains(password, ":") && spec.IsPlainLine(identity) {
			return identity, nil
		}
		flaw = "that key of the Secret does not hold one line of the form user:password, with one colon. Correct it"
	}
	return "", &obstacleError{plan.Obstacle{What: "keeper.external.identitySecretRef: " + flaw + ", and run pulumi up", IsFinal: true}}
}

// admit adds the new credentials to the ACL of every node, before the servers switch to them.
func (t KeeperLogin) admit(ctx context.Context, k *live.Kube, found catalog.Workload, stored login, next string) error {
	if t.Root == "" || stored.isAdopted {
		return nil
	}
	if len(found.Running(t.Hosts())) == 0 {
		return &obstacleError{plan.Obstacle{
			What: "keeper.external.identitySecretRef: the login can change only while a server runs", IsFinal: true,
			Remedy: fmt.Sprintf("Bring the cluster up with the old one first. If the new one has every right there already, run kubectl delete secret %s --namespace %s.",
				names.Cluster{Name: t.Name}.KeeperLogin(), k.Namespace),
		}}
	}
	return t.withTree(ctx, k, []string{stored.identity, stored.former, next}, func(tree *live.Tree) error {
		if tenant, err := catalog.FindOtherTenant(tree, t.Name, t.IsPrivate); err != nil || tenant != "" {
			return err
		}
		return t.closeTree(tree, live.AccessFor(stored.identity, next))
	})
}

// Delete deletes the Secret only under deletionPolicy Delete, and only once the managed Keeper and its PVCs are gone.
func (t KeeperLogin) Delete(ctx context.Context, r *Run) error {
	if !t.Discards || t.Members == nil {
		return nil
	}
	found, err := catalog.ReadWorkload(ctx, r.Kube, *t.Members)
	if err != nil || found.Installation != nil {
		return err
	}
	for _, claim := range found.Claims {
		if claim.DeletionTimestamp == nil {
			return nil
		}
	}
	secret, err := live.Find[corev1.Secret](ctx, r.Kube, live.Secrets, names.Cluster{Name: t.Name}.KeeperLogin())
	if secret == nil {
		return err
	}
	return r.Kube.Delete(ctx, live.Secrets, secret.Name, secret.UID)
}
